package model

import "slices"

// Plan is a simulation as a person sees it.
type Plan struct {
	Mode Mode
	// Stacks holds the stacks that were simulated, in order of name, those with nothing to do included.
	Stacks   []*StackPlan
	Warnings []Warning
	// NoStateAt is the URL of remote state that carries no marker. A typo there would duplicate a cloud, so this is
	// shown first, and the first apply waits for a confirmation.
	NoStateAt string
}

// StackPlan is one stack's part of a plan.
type StackPlan struct {
	Name string
	// Changes and Drift are in order of address.
	Changes   []*Change
	Drift     []Drift
	Unchanged int
	// Pending is set when an apply has something to do. That may be only to record, with no change to show.
	Pending bool
	// Blocked is set when drift is undecided, so that the stack cannot be applied.
	Blocked bool
	// Fault is why a stack that was simulated apart has no plan. It then counts as pending, and cannot be applied.
	Fault error
	// Restorable is set when the stack's auto-reconcile policy may apply this plan unasked: it only puts hand-made
	// changes back, destroys nothing, and needs no other stack.
	Restorable bool
	// Needs lists the other stacks of the plan whose changes this one cannot be applied without.
	Needs []string
	// Offline lists the targets that were not contacted. Their resources were compared with the baseline.
	Offline []string
	// Unfinished is the last run, when it is still going, died or failed.
	Unfinished *Run
	// LastCommit is the commit that the stack was last reconciled from.
	LastCommit string
	// LastCheckout is the commit that the command line has reconciled it on top of since.
	LastCheckout string
}

// Changes returns the changes of every stack.
func (p *Plan) Changes() []*Change {
	var changes []*Change
	for _, stack := range p.Stacks {
		changes = append(changes, stack.Changes...)
	}
	return changes
}

// Drift returns the drift of every stack.
func (p *Plan) Drift() []Drift {
	var drift []Drift
	for _, stack := range p.Stacks {
		drift = append(drift, stack.Drift...)
	}
	return drift
}

// Stack returns the named stack's part, or nil.
func (p *Plan) Stack(name string) *StackPlan {
	if i := slices.IndexFunc(p.Stacks, func(s *StackPlan) bool { return s.Name == name }); i >= 0 {
		return p.Stacks[i]
	}
	return nil
}

// Pending reports whether an apply has something to do.
func (p *Plan) Pending() bool {
	return slices.ContainsFunc(p.Stacks, func(s *StackPlan) bool { return s.Pending })
}

// Blocked reports whether any stack waits for a decision on drift.
func (p *Plan) Blocked() bool {
	return slices.ContainsFunc(p.Stacks, func(s *StackPlan) bool { return s.Blocked })
}

// Applicable returns, in order, the pending stacks that approve accepts, less those that are blocked and those
// that need a stack which is not among them.
func (p *Plan) Applicable(approve func(*StackPlan) bool) []string {
	chosen := map[string]bool{}
	for _, stack := range p.Stacks {
		chosen[stack.Name] = stack.Pending && !stack.Blocked && stack.Fault == nil && approve(stack)
	}
	for dropped := true; dropped; {
		dropped = false
		for _, stack := range p.Stacks {
			if chosen[stack.Name] && slices.ContainsFunc(stack.Needs, func(need string) bool { return !chosen[need] }) {
				chosen[stack.Name], dropped = false, true
			}
		}
	}
	var names []string
	for _, stack := range p.Stacks {
		if chosen[stack.Name] {
			names = append(names, stack.Name)
		}
	}
	return names
}
