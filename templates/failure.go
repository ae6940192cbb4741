package templates

import (
	"errors"

	"github.com/trueup-iac/trueup/engine/model"
)

// FailureView says why a commit has no plan, or was not applied. Set one of Err, Conflict and Fork.
type FailureView struct {
	Commit string
	// Err is any error. model.Problems in its chain are shown each with its place, excerpt and advice.
	Err error
	// Merged is set when Err came after a merge or a push, where /apply tries again.
	Merged bool
	// Conflict is set when the pull request does not merge into its base, and Files may list where.
	Conflict bool
	Files    []string
	// Fork is set when the pull request comes from a fork and waits for a writer's /simulate.
	Fork bool
}

type failureView struct {
	FailureView
	Problems   list[model.Problem]
	Conflicted list[string]
}

// Failure reports a run that could not be made or finished.
func Failure(view FailureView) (Report, error) {
	var problems model.Problems
	errors.As(view.Err, &problems)
	return report("failure", failureView{view, list[model.Problem](problems), view.Files})
}
