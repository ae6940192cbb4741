package templates

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// HoldReason says why a stack was not applied.
type HoldReason string

const (
	// PlanDiffers means that the plan has operations that the reviewed simulation did not show.
	PlanDiffers HoldReason = "differs"
	// NotSimulated means that the pull request merged before a simulation of its final head was posted.
	NotSimulated HoldReason = "unsimulated"
	// DirectPush means that the commit came through no pull request.
	DirectPush HoldReason = "push"
	// ApplyFailed means that the last apply failed, and that nobody has approved another.
	ApplyFailed HoldReason = "failed"
	// NoState means that no state was found at the plan's NoStateAt.
	NoState HoldReason = "nostate"
	// HistoryRewritten means that the commit does not descend from the one that the stack was last applied from.
	HistoryRewritten HoldReason = "rewritten"
	// RevertOvertaken means that the merged code keeps a change that a person had asked to revert.
	RevertOvertaken HoldReason = "overtaken"
	// UndecidedDrift means that the stack is blocked, which /apply does not lift.
	UndecidedDrift HoldReason = "drift"
	// Unplanned means that the stack could not be simulated.
	Unplanned HoldReason = "unplanned"
	// NeedsHeldStack means that one of the stack's Needs is held.
	NeedsHeldStack HoldReason = "needs"
	// Frozen means that the rules freeze the stack.
	Frozen HoldReason = "frozen"
	// AlwaysWaits means that the rules have the stack wait for /apply.
	AlwaysWaits HoldReason = "waits"
	// OutOfOrder means that the stack can only be applied together with some that it follows.
	OutOfOrder HoldReason = "tied"
	// InLine means that the stack is approved, and waits for those that it follows.
	InLine HoldReason = "line"
)

// WaitsForStacks reports whether the stack is approved, and goes on by itself once others can.
func (r HoldReason) WaitsForStacks() bool { return r == NeedsHeldStack || r == InLine }

// Confirmable reports whether /apply is the answer.
func (r HoldReason) Confirmable() bool {
	return r != UndecidedDrift && r != Frozen && r != Unplanned && !r.WaitsForStacks()
}

// Hold is a stack that waits.
type Hold struct {
	Stack  string
	Reason HoldReason
	// Unreviewed holds the operations to mark in the plan, for PlanDiffers.
	Unreviewed []model.Operation
	// Fault is the cause, for Unplanned.
	Fault error
	// Freeze is the freeze's reason, for Frozen.
	Freeze string
	// Behind names the stacks that have to succeed first, and Tied those that it follows but has to go together with.
	Behind, Tied list[string]
}

// MergeView is what became of a commit on the default branch.
type MergeView struct {
	// Plan is the simulation of Commit. The held stacks' part of it is shown in full.
	Plan   *model.Plan
	Commit string
	// Outcome is nil when nothing was applied.
	Outcome *model.Outcome
	Held    []Hold
}

type mergeView struct {
	Commit string
	// Outcomes has the stacks that did not succeed first, and Failed counts them.
	Outcomes list[*model.StackOutcome]
	Failed   int
	Done     model.Counts
	Failures list[model.Failure]
	Skipped  list[model.Address]
	Held     list[holdView]
	// Unplanned is set when a held stack could not be simulated.
	Unplanned bool
	// Confirmable is set when /apply can release a held stack.
	Confirmable bool
	// Plan is the part that is held.
	Plan *planView
}

type holdView struct {
	Hold
	Differences list[model.Operation]
	Counts      model.Counts
	LastCommit  string
	// Needs names, in Markdown, the held stacks that this one waits for.
	Needs string
}

// Merge reports what was applied, what failed and what is held, after a merge, a direct push or an /apply.
func Merge(view MergeView) (Report, error) {
	result := &mergeView{Commit: view.Commit}
	held := &model.Plan{Warnings: slices.Clone(view.Plan.Warnings)}
	if view.Outcome != nil {
		result.addOutcome(view.Outcome)
		held.Warnings = distinct(append(held.Warnings, view.Outcome.Warnings...))
	}
	stacks := heldStacks(view)
	for _, hold := range view.Held {
		stack := stacks[hold.Stack]
		held.Stacks, held.NoStateAt = append(held.Stacks, stack), view.Plan.NoStateAt
		needs := slices.DeleteFunc(slices.Clone(stack.Needs), func(name string) bool { return stacks[name] == nil })
		result.Held = append(result.Held, holdView{
			Hold: hold, Differences: hold.Unreviewed, Counts: model.Count(stack.Changes),
			LastCommit: stack.LastCommit, Needs: some(needs, code),
		})
		result.Confirmable = result.Confirmable || hold.Reason.Confirmable()
		result.Unplanned = result.Unplanned || hold.Fault != nil
	}
	result.Plan = newPlanView(held, view.Commit, unreviewedMarks(view.Held))
	return report("merge", result)
}

func (v *mergeView) addOutcome(outcome *model.Outcome) {
	var succeeded list[*model.StackOutcome]
	for _, stack := range outcome.Stacks {
		if stack.Result == model.Succeeded {
			succeeded = append(succeeded, stack)
		} else {
			v.Outcomes = append(v.Outcomes, stack)
		}
		v.Failures = append(v.Failures, stack.Failures...)
		v.Skipped = append(v.Skipped, stack.Skipped...)
		v.Done.Create += stack.Done.Create
		v.Done.Update += stack.Done.Update
		v.Done.Replace += stack.Done.Replace
		v.Done.Delete += stack.Done.Delete
		v.Done.Adopt += stack.Done.Adopt
		v.Done.Rename += stack.Done.Rename
	}
	v.Failed = len(v.Outcomes)
	v.Outcomes = append(v.Outcomes, succeeded...)
}

func heldStacks(view MergeView) map[string]*model.StackPlan {
	stacks := map[string]*model.StackPlan{}
	for _, hold := range view.Held {
		stacks[hold.Stack] = &model.StackPlan{Name: hold.Stack}
	}
	for _, stack := range view.Plan.Stacks {
		if stacks[stack.Name] != nil {
			stacks[stack.Name] = stack
		}
	}
	return stacks
}

func unreviewedMarks(held []Hold) marks {
	marked := marks{}
	for _, hold := range held {
		for _, operation := range hold.Unreviewed {
			if marked[operation.Address] == nil {
				marked[operation.Address] = map[string]bool{}
			}
			marked[operation.Address][operation.Subject] = true
		}
	}
	return marked
}

func distinct(warnings []model.Warning) []model.Warning {
	seen := map[model.Warning]bool{}
	return slices.DeleteFunc(warnings, func(warning model.Warning) bool {
		repeated := seen[warning]
		seen[warning] = true
		return repeated
	})
}
