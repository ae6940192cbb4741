package main

import (
	"context"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// proposal is all that a person confirms at once: the plan as it is shown, and the edit to the code.
type proposal struct {
	*model.Plan
	edit codeEdit
	// simulation is of the code with the edit.
	simulation *engine.Simulation
	// checkout is the commit under the code, and rewinds warns of each stack that has had a newer one.
	checkout string
	rewinds  []model.Warning
	// recheck returns errDriftMoved if the decisions no longer stand.
	recheck func(context.Context) error
}

func proposalOf(simulation *engine.Simulation) *proposal {
	return &proposal{Plan: simulation.Plan, simulation: simulation, recheck: func(context.Context) error { return nil }}
}

func applicable(plan *model.Plan) []string {
	return plan.Applicable(func(*model.StackPlan) bool { return true })
}

// unhindered returns the stacks that no undecided drift stops, those with nothing to apply included.
func unhindered(plan *model.Plan) map[string]bool {
	free := map[string]bool{}
	for _, name := range applicable(plan) {
		free[name] = true
	}
	for _, stack := range plan.Stacks {
		if !stack.Pending && !stack.Blocked {
			free[stack.Name] = true
		}
	}
	return free
}

// tally counts what an apply would do to the unhindered stacks.
func (p *proposal) tally() tally {
	free := unhindered(p.Plan)
	return tallyOf(slices.DeleteFunc(slices.Clone(p.Stacks), func(stack *model.StackPlan) bool { return !free[stack.Name] })...)
}

// withDriftOf returns the plan of the edited code with the drift that led to the edit. That plan's own drift would
// say that the code matches already.
func withDriftOf(edited, decided *model.Plan) *model.Plan {
	shown := *edited
	shown.Stacks = mapped(edited.Stacks, func(stack *model.StackPlan) *model.StackPlan {
		copied := *stack
		if before := decided.Stack(stack.Name); before != nil && before.Blocked == stack.Blocked {
			copied.Drift = before.Drift
		}
		return &copied
	})
	return &shown
}

func driftIDs(plan *model.Plan, stacks map[string]bool) string {
	var ids strings.Builder
	for _, drift := range plan.Drift() {
		if stacks[drift.Address.Stack] {
			ids.WriteString(drift.ID)
		}
	}
	return ids.String()
}

func undecided(drift []model.Drift) []model.Drift {
	return slices.DeleteFunc(slices.Clone(drift), func(d model.Drift) bool { return d.Decision != "" })
}

func absorptionsIn(absorptions []model.Absorption, stacks map[string]bool) []model.Absorption {
	return slices.DeleteFunc(slices.Clone(absorptions), func(a model.Absorption) bool { return !stacks[a.Address.Stack] })
}
