package model

import (
	"slices"
	"time"
)

// Result is how a run, or one change in it, ended.
type Result string

const (
	// Succeeded means that everything was done.
	Succeeded Result = "succeeded"
	// Failed means that a cloud or the state store refused.
	Failed Result = "failed"
	// Skipped is a change that was not tried, because one that it needs failed or the run was stopped. It is
	// also a run that gave way to another before its first change.
	Skipped Result = "skipped"
	// Interrupted is a run that was stopped before it had tried everything.
	Interrupted Result = "interrupted"
)

// Failure is a change that did not succeed, with the cause. The message holds no secret.
type Failure struct {
	Address Address `json:"address,omitzero"`
	Action  Action  `json:"action,omitzero"`
	Message string  `json:"message"`
}

// Outcome is what an apply did.
type Outcome struct {
	// Stacks is in order of name.
	Stacks   []*StackOutcome
	Warnings []Warning
}

// StackOutcome is what an apply did to one stack.
type StackOutcome struct {
	Name     string
	Result   Result
	Done     Counts
	Failures []Failure
	Skipped  []Address
	Took     time.Duration
}

// Succeeded reports whether every stack was applied in full.
func (o *Outcome) Succeeded() bool {
	return !slices.ContainsFunc(o.Stacks, func(s *StackOutcome) bool { return s.Result != Succeeded })
}

// Progress reports that a change started (Result is empty) or ended.
type Progress struct {
	Change *Change
	Result Result
	// Message is the cause of a failure.
	Message string
	Took    time.Duration
}
