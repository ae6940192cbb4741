package templates

import (
	"errors"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// FailureView says why a commit has no plan, or was not applied. Set one of Err, Conflict and Fork.
type FailureView struct {
	Commit string
	// Err is any error. model.Problems in its chain are shown each with its place, excerpt and advice.
	Err error
	// Merged is set when Err came after a merge or a push, where /apply tries again.
	Merged bool
	// Command is set when Err stopped a command on an open pull request.
	Command string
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
	// Joined holds the errors that were joined to the problems.
	Joined string
}

// Failure reports a run that could not be made or finished.
func Failure(view FailureView) (Report, error) {
	result := failureView{FailureView: view, Conflicted: view.Files}
	if problems, found := errors.AsType[model.Problems](view.Err); found {
		result.Problems = list[model.Problem](problems)
		if rest := strings.Replace(view.Err.Error(), problems.Error(), "", 1); strings.Contains(rest, "\n") {
			result.Joined = rest
		}
	}
	return report("failure", result)
}
