package templates

import (
	"errors"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
)

// StatusView is the state of a repository's stacks.
type StatusView struct {
	Stacks []StackStatus
	// Checked is the time of the last drift check of every stack, or zero.
	Checked time.Time
	// Broken is the default branch's head, if it could not be simulated.
	Broken string
	// Freeze is nil when nothing is frozen.
	Freeze *Freeze
}

// StackStatus is one row of the status issue.
type StackStatus struct {
	Name string
	// Applied is the last reconcile that succeeded, or nil.
	Applied *model.Run
	// Held and Failed describe what the default branch is ahead by. Thread is the pull request that says more, if any.
	Held, Failed bool
	Thread       int

	// Checked is set once a drift check has covered the stack, and Failure is why the last one fell short.
	Checked bool
	Failure string
	Drifted int
	// Pull is the pull request that deals with the drift. Dismissed is set when a person closed it.
	Pull      int
	Dismissed bool
}

type statusView struct {
	StatusView
	Rows, Failures list[StackStatus]
}

// Status words the title and the description of the status issue.
func Status(view StatusView) (title, body string, err error) {
	result := statusView{StatusView: view, Rows: view.Stacks}
	for _, stack := range view.Stacks {
		if stack.Failure != "" {
			result.Failures = append(result.Failures, stack)
		}
	}
	title, titleErr := Render("status.title", nil)
	body, bodyErr := fit("status.body", result, commentLimit)
	return title, body, errors.Join(titleErr, bodyErr)
}

type restoredView struct {
	Outcome  *model.StackOutcome
	Rows     list[driftView]
	Failures list[model.Failure]
}

// Restored reports that an auto-reconcile policy has acted on drift. With no result in outcome, the end is unknown.
func Restored(drift []model.Drift, outcome *model.StackOutcome) (string, error) {
	view := restoredView{Outcome: outcome, Failures: outcome.Failures}
	for _, change := range drift {
		was, is := Contrast(change.Recorded, change.Live)
		view.Rows = append(view.Rows, driftView{Drift: change, Was: was, Is: is})
	}
	return fit("status.restored", view, commentLimit)
}
