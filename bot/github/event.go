package github

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// EventKind says what an event gives reason to look at.
type EventKind int

const (
	// Ignored is an event that concerns no flow.
	Ignored EventKind = iota
	// PullChanged is a pull request that was opened, pushed to or retargeted.
	PullChanged
	// PullClosed is a pull request that was closed, merged or not.
	PullClosed
	// PullQueued is a merge queue's request for checks.
	PullQueued
	// BranchPushed is a push to the default branch.
	BranchPushed
	// Commented is a new comment.
	Commented
	// RerunAsked is a press of "Re-run" on the bot's check, or of "Re-run all checks".
	RerunAsked
)

// Event is the little that the bot takes from a webhook. Nothing in it is trusted: it says only where to look.
type Event struct {
	Kind EventKind
	// Repository is owner/name, in lower case.
	Repository string
	// Pull is zero unless the event is about one pull request.
	Pull int
	// Reruns holds the Pull of each Subject whose check is asked for again.
	Reruns []int
	// Comment is the text of a new comment.
	Comment string
}

// ParseEvent reads a payload. The name is that of the X-GitHub-Event header.
func ParseEvent(name string, payload []byte) (Event, error) {
	// Only these fields are decoded, so that no surprise in another can cost an event.
	var raw struct {
		Action   string
		Number   int
		Ref      string
		Comment  struct{ Body string }
		CheckRun struct {
			Name       string
			ExternalID string `json:"external_id"`
		} `json:"check_run"`
		CheckSuite checkSuite `json:"check_suite"`
		MergeGroup struct {
			HeadRef string `json:"head_ref"`
		} `json:"merge_group"`
		Repository struct {
			ID            int64
			FullName      string `json:"full_name"`
			DefaultBranch string `json:"default_branch"`
		}
	}
	if !slices.Contains([]string{"pull_request", "push", "issue_comment", "merge_group", "check_run", "check_suite"}, name) {
		return Event{}, nil
	}
	if err := json.Unmarshal(payload, &raw); err != nil {
		return Event{}, fmt.Errorf("reading the %s event, whose content type must be application/json: %w", name, err)
	}
	event := Event{Repository: strings.ToLower(raw.Repository.FullName)}
	switch name + "." + raw.Action {
	case "pull_request.opened", "pull_request.reopened", "pull_request.synchronize", "pull_request.edited",
		"pull_request.ready_for_review":
		event.Kind, event.Pull = PullChanged, raw.Number
	case "pull_request.closed":
		event.Kind, event.Pull = PullClosed, raw.Number
	case "merge_group.checks_requested":
		if entry, found := parseQueueRef(raw.MergeGroup.HeadRef); found {
			event.Kind, event.Pull = PullQueued, entry.Pull
		}
	case "push.":
		if raw.Ref == "refs/heads/"+raw.Repository.DefaultBranch {
			event.Kind = BranchPushed
		}
	case "issue_comment.created":
		event.Kind, event.Comment = Commented, raw.Comment.Body
	case "check_run.rerequested":
		if pull, err := strconv.Atoi(raw.CheckRun.ExternalID); err == nil && raw.CheckRun.Name == CheckName {
			event.Kind, event.Reruns = RerunAsked, []int{pull}
		}
	case "check_suite.rerequested":
		event.Kind, event.Reruns = RerunAsked, raw.CheckSuite.subjects(raw.Repository.ID, raw.Repository.DefaultBranch)
	}
	return event, nil
}

type checkSuite struct {
	HeadBranch string `json:"head_branch"`
	Pulls      []struct {
		Number int
		Base   struct{ Repo struct{ ID int64 } }
	} `json:"pull_requests"`
}

func (s checkSuite) subjects(repository int64, defaultBranch string) (pulls []int) {
	if s.HeadBranch == defaultBranch {
		pulls = append(pulls, 0)
	}
	for _, pull := range s.Pulls {
		// The list also has pull requests from this repository into others.
		if pull.Base.Repo.ID == repository {
			pulls = append(pulls, pull.Number)
		}
	}
	return pulls
}
