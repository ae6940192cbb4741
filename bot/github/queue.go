package github

import (
	"context"
	"regexp"
	"strconv"

	gh "github.com/google/go-github/v62/github"
)

const queueFolder = "heads/gh-readonly-queue/"

// queueRef is all that REST tells of a merge queue: the branch, the pull request, and the commit that it is put on.
var queueRef = regexp.MustCompile(`^refs/(` + queueFolder + `(.+)/pr-(\d+)-([0-9a-f]+))$`)

// QueueEntry is a pull request's place in a merge queue.
type QueueEntry struct {
	Pull int
	// Branch is the queue's own, for this entry, and Base the one that it is to land on.
	Branch, Base string
	// Commit is what would land. It builds on Parent, which is the Commit of the entry ahead, if there is one.
	Commit, Parent string
}

func parseQueueRef(ref string) (entry QueueEntry, found bool) {
	match := queueRef.FindStringSubmatch(ref)
	if match == nil {
		return entry, false
	}
	pull, err := strconv.Atoi(match[3])
	return QueueEntry{Pull: pull, Branch: match[1][len("heads/"):], Base: match[2], Parent: match[4]}, err == nil
}

// QueueEntries lists the entries of every merge queue that wait for checks, or to land.
func (c *Client) QueueEntries(ctx context.Context) ([]QueueEntry, error) {
	refs, _, err := c.rest.Git.ListMatchingRefs(ctx, c.owner, c.name, &gh.ReferenceListOptions{Ref: queueFolder})
	var entries []QueueEntry
	for _, ref := range refs {
		if entry, found := parseQueueRef(ref.GetRef()); found {
			entry.Commit = ref.GetObject().GetSHA()
			entries = append(entries, entry)
		}
	}
	return entries, during("listing the merge queue", err)
}

// HasResult reports whether the subject's check run has ended.
func (c *Client) HasResult(ctx context.Context, subject Subject) (bool, error) {
	run, _, err := c.ownCheck(ctx, subject)
	return run.GetConclusion() != "", err
}
