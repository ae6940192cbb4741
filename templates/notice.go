package templates

import "errors"

// Notice is a message of the bot's that is always the same.
type Notice string

const (
	// Simulating is a check that has begun.
	Simulating Notice = "simulating"
	// Overtaken is a check whose pull request was pushed to or closed before its result was posted.
	Overtaken Notice = "overtaken"
	// Dequeued is a check whose commit left the merge queue before its result was posted.
	Dequeued Notice = "dequeued"
	// OtherBase is a pull request into a branch that is not the default.
	OtherBase Notice = "otherbase"
	// Help answers /help.
	Help Notice = "help"
	// NotOpen answers a /simulate that is not on an open pull request.
	NotOpen Notice = "notopen"
	// NotMerged answers an /apply on a pull request that is not merged.
	NotMerged Notice = "notmerged"
	// Redirected answers an /absorb or a /revert on a merged pull request or the status issue.
	Redirected Notice = "redirected"
	// Closed answers a command that needs an open pull request into the default branch.
	Closed Notice = "closed"
	// Withdrawn answers a command that no longer counted when its turn came.
	Withdrawn Notice = "withdrawn"
	// Unshown answers an /absorb or a /revert that covers no drift.
	Unshown Notice = "unshown"
	// InCode answers a /revert of drift that the pull request's own code has taken in.
	InCode Notice = "incode"
	// PatchFork answers a /patch on a pull request from a fork.
	PatchFork Notice = "patchfork"
	// PatchArguments answers a /patch with words after it.
	PatchArguments Notice = "patcharguments"
	// PatchUnseen answers a /patch that would do what its author was not shown.
	PatchUnseen Notice = "patchunseen"
	// PatchNoState answers a /patch where state has no marker.
	PatchNoState Notice = "patchnostate"
)

// Report words the notice.
func (n Notice) Report() (Report, error) {
	title, titleErr := Render("notice."+string(n)+".title", nil)
	summary, summaryErr := Render("notice."+string(n), nil)
	comment, commentErr := Render("notice.comment", Report{Title: title, Summary: summary})
	return Report{Title: title, Comment: comment, Summary: summary}, errors.Join(titleErr, summaryErr, commentErr)
}

// NothingToApply answers an /apply that names a stack which is not waiting, or that comes when none is.
func NothingToApply(named, waiting []string) (string, error) {
	return Render("notice.nothing", struct{ Named, Waiting list[string] }{named, waiting})
}
