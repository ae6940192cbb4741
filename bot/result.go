package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// result is a report, ready to be stored and then posted.
type result struct {
	Comment string       `json:"comment"`
	Check   github.Check `json:"check"`
}

func newResult(conclusion github.Conclusion, report templates.Report) result {
	return result{report.Comment, github.Check{
		Conclusion: conclusion, Title: report.Title, Summary: report.Summary, Text: report.Text,
	}}
}

func failureResult(conclusion github.Conclusion, view templates.FailureView) (result, error) {
	report, err := templates.Failure(view)
	failure := newResult(conclusion, report)
	failure.Check.Annotations = annotationsOf(view.Err)
	return failure, err
}

// annotationsOf marks each problem that has a place on its line, so that it shows beside the code.
func annotationsOf(fault error) (marks []github.Annotation) {
	problems, _ := errors.AsType[model.Problems](fault)
	for _, problem := range problems {
		if place := problem.Position; place.File != "" && place.Line > 0 {
			marks = append(marks, github.Annotation{File: place.File, Line: place.Line, Message: templates.PrintableLines(problem.Message)})
		}
	}
	return marks
}

func noticeResult(conclusion github.Conclusion, notice templates.Notice) (result, error) {
	report, err := notice.Report()
	return newResult(conclusion, report), err
}

// offerNotice puts a notice on a check that has no result yet.
func (r *Repository) offerNotice(
	ctx context.Context, subject github.Subject, conclusion github.Conclusion, notice templates.Notice,
) error {
	said, err := noticeResult(conclusion, notice)
	if err != nil {
		return err
	}
	return r.GitHub.OfferCheck(ctx, subject, said.Check)
}

// endLeftCheck is offerNotice for a commit that has been left behind, and may no longer exist.
func (r *Repository) endLeftCheck(
	ctx context.Context, subject github.Subject, conclusion github.Conclusion, notice templates.Notice,
) error {
	err := r.offerNotice(ctx, subject, conclusion, notice)
	if github.Refused(err) {
		// The commit is gone, and its check with it.
		return nil
	}
	return err
}

// marker is the hidden first line by which the bot knows one of its own posts again.
func marker(name string) string { return "<!-- trueup:" + name + " -->" }

func marked(name, body string) string { return marker(name) + "\n" + body }

// findOwn returns the bot's comment with a marker. Anyone can copy a marker, so the author counts too.
func findOwn(comments []github.Comment, name string) (github.Comment, bool) {
	i := slices.IndexFunc(comments, func(c github.Comment) bool { return c.Own && strings.HasPrefix(c.Body, marker(name)) })
	if i < 0 {
		return github.Comment{}, false
	}
	return comments[i], true
}

// postOnce adds a comment unless an earlier try got as far as that, and returns its id.
func (r *Repository) postOnce(ctx context.Context, thread int, name, body string) (int64, error) {
	comments, err := r.GitHub.Comments(ctx, thread)
	if err != nil {
		return 0, err
	}
	if earlier, found := findOwn(comments, name); found {
		return earlier.ID, nil
	}
	return r.GitHub.AddComment(ctx, thread, marked(name, body))
}

// failCheck is the last resort for a task that was given up on: it ends the task's check with the cause.
// It needs neither git nor state, which may be what is broken. A result that was already posted stands.
func failCheck(ctx context.Context, client *github.Client, task Task, cause error) error {
	subjects, err := subjectsOf(ctx, client, task)
	if err != nil {
		return err
	}
	for _, subject := range subjects {
		failure, err := failureResult(github.Failure,
			templates.FailureView{Commit: subject.Commit, Err: cause, Merged: task.Flow == Merge})
		if err != nil {
			return fmt.Errorf("wording the failure: %w", err)
		}
		if err := client.OfferCheck(ctx, subject, failure.Check); err != nil {
			return err
		}
	}
	return nil
}

// subjectsOf returns the checks that a task answers for.
func subjectsOf(ctx context.Context, client *github.Client, task Task) (subjects []github.Subject, err error) {
	switch task.Flow {
	case PullRequest:
		pull, err := client.Pull(ctx, task.Pull)
		return []github.Subject{{Commit: pull.Head, Pull: task.Pull}}, err
	case Queue:
		entries, err := client.QueueEntries(ctx)
		for _, entry := range entries {
			if entry.Pull == task.Pull {
				subjects = append(subjects, github.Subject{Commit: entry.Commit, Pull: task.Pull})
			}
		}
		return subjects, err
	case Merge:
		settings, err := client.Repository(ctx)
		if err != nil {
			return nil, err
		}
		head, err := client.BranchHead(ctx, settings.DefaultBranch)
		return []github.Subject{{Commit: head}}, err
	}
	return nil, nil
}
