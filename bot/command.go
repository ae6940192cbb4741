package bot

import (
	"context"
	"fmt"
	"time"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/templates"
)

// readCommands passes each new command to the flow that carries it out. A command counts as read only after that,
// so a kill loses none; passing one on twice approves nothing more.
func (r *Repository) readCommands(ctx context.Context) ([]Task, error) {
	read, err := readComments.get(ctx, r.Store)
	if err != nil {
		return nil, err
	}
	asked, first := time.Now(), read.Since.IsZero()
	if first {
		read.advance(asked)
	}
	comments, err := r.GitHub.RecentComments(ctx, read.Since)
	if err != nil {
		return nil, err
	}
	for _, comment := range comments {
		given, found := parseCommand(comment.Body)
		if !found || !comment.Person || comment.Edited || !read.isNew(comment.ID, comment.Created) {
			continue
		}
		next, err := r.takeCommand(ctx, comment, given)
		if github.Refused(err) {
			// Trying again would fail again, and hold up every later command.
			r.Log.Warn("a command could not be answered", "comment", comment.ID, "error", err)
		} else if err != nil {
			return nil, err
		}
		read.see(comment.ID, comment.Created)
		if err := readComments.put(ctx, r.Store, read); err != nil {
			return nil, err
		}
		if len(next) > 0 {
			// Trouble with a later command must not cost this one its task.
			return append(next, Task{Flow: Commands}), nil
		}
	}
	// While the window stays as it is so does the list's URL, and an unchanged list costs nothing.
	if first || len(comments) > 0 && asked.Sub(read.Since) > 2*overlap {
		read.advance(asked)
		err = readComments.put(ctx, r.Store, read)
	}
	return nil, err
}

func (r *Repository) takeCommand(ctx context.Context, comment github.Comment, given command) ([]Task, error) {
	thread, err := r.GitHub.Issue(ctx, comment.Thread)
	if err != nil || !thread.IsPull && !isStatusIssue(thread) {
		return nil, err
	}
	// A stranger gets no answer, or anyone could spend the App's allowance of comments.
	if allowed, err := r.GitHub.CanWrite(ctx, comment.Author); !allowed {
		return nil, err
	}
	r.Log.Info("command", "verb", given.verb, "thread", thread.Number, "author", comment.Author)
	var pull github.Pull
	if thread.IsPull {
		if pull, err = r.GitHub.Pull(ctx, thread.Number); err != nil {
			return nil, err
		}
	}
	switch {
	case given.verb == helpVerb:
		return nil, r.reply(ctx, comment, templates.Help)
	case given.verb == simulateVerb && !pull.Open:
		return nil, r.reply(ctx, comment, templates.NotOpen)
	case given.verb == simulateVerb:
		return []Task{{Flow: PullRequest, Pull: pull.Number}}, requests.put(ctx, r.Store, pull.Number, comment.ID)
	case thread.IsPull && pull.MergeCommit == "":
		return nil, r.reply(ctx, comment, templates.NotMerged)
	}
	placed := order{Comment: comment.ID, Thread: statusThread, Author: comment.Author, Stacks: given.arguments}
	if thread.IsPull {
		placed.Thread = pull.Number
	}
	return []Task{{Flow: Merge}}, orders.put(ctx, r.Store, comment.ID, placed)
}

func (r *Repository) reply(ctx context.Context, to github.Comment, notice templates.Notice) error {
	report, err := notice.Report()
	if err == nil {
		_, err = r.postOnce(ctx, to.Thread, replyMarker(to.ID), report.Comment)
	}
	return err
}

func replyMarker(comment int64) string { return fmt.Sprint("reply ", comment) }
