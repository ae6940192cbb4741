package bot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/templates"
)

// decision divides the pending stacks.
type decision struct {
	approved []string
	held     []templates.Hold
}

// decide takes the new merges and orders into the ledger, and says which stacks they allow to be applied.
func (p *pass) decide(ctx context.Context) (decision, error) {
	plan := p.simulated.Plan
	pending := slices.DeleteFunc(slices.Clone(plan.Stacks), func(s *model.StackPlan) bool { return !s.Pending && !s.Blocked })
	p.reviews = map[string]model.Review{}
	ruled := p.ruling()
	for _, stack := range pending {
		p.reviews[stack.Name] = p.simulated.Review(stack.Name)
		p.takeNews(stack, ruled)
	}
	if err := p.retireStacks(ctx); err != nil {
		return decision{}, err
	}
	for _, stack := range pending {
		p.attribute(stack.Name)
	}
	p.Arrivals, p.Direct, p.Broken = nil, false, false
	if err := p.reviewConfirmations(ctx); err != nil {
		return decision{}, err
	}
	for _, given := range p.orders {
		if err := p.obey(ctx, given); err != nil {
			return decision{}, err
		}
	}
	return p.divide(ctx, pending)
}

// takeNews gives a pending stack what the new merges showed and decided, and drops what its plan has outdated.
func (p *pass) takeNews(plan *model.StackPlan, ruled ruling) {
	stack := p.stack(plan.Name)
	stack.noteObjections(p.Arrivals, plan)
	stack.admit(p.Arrivals, p.reviews[plan.Name])
	mayBeOutdated := p.Direct || len(p.Arrivals) > 0 || stack.Unplanned
	if stack.Unplanned = plan.Fault != nil; stack.Unplanned {
		// Only a plan can tell what has lapsed.
		stack.Choices = slices.DeleteFunc(slices.Clone(ruled.Choices), func(c choice) bool { return c.Stack != plan.Name })
		return
	}
	stack.Choices = ruled.inForce(plan.Drift)
	// The plan of an apply that was cut short is not final until that has been settled.
	if mayBeOutdated && stack.Applying == "" {
		stack.narrowApprovals(p.reviews[plan.Name])
	}
}

func (p *pass) divide(ctx context.Context, pending []*model.StackPlan) (decided decision, err error) {
	plan := p.simulated.Plan
	holds, line := map[string]templates.Hold{}, p.court.book.Line(plan)
	for _, stack := range pending {
		if holds[stack.Name], err = p.holdOn(ctx, stack, line[stack.Name]); err != nil {
			return decided, err
		}
	}
	// A stack that is tied to one ahead of it goes only if that goes too.
	for dropped := true; dropped; {
		decided.approved, dropped = plan.Applicable(func(s *model.StackPlan) bool { return holds[s.Name].Reason == "" }), false
		for _, name := range decided.approved {
			hold := holds[name]
			if left := slices.DeleteFunc(slices.Clone(hold.Tied), func(s string) bool { return slices.Contains(decided.approved, s) }); len(left) > 0 {
				holds[name], dropped = templates.Hold{Stack: name, Reason: templates.InLine, Behind: left}, true
			}
		}
	}
	for _, stack := range pending {
		if hold := holds[stack.Name]; !slices.Contains(decided.approved, stack.Name) {
			hold.Reason = cmp.Or(hold.Reason, templates.NeedsHeldStack)
			decided.held = append(decided.held, hold)
		}
	}
	return decided, nil
}

// retireStacks drops the stacks that have nothing left to do, and their approvals with them. One whose apply ended
// just before a kill stays to be reported, from its history.
func (p *pass) retireStacks(ctx context.Context) error {
	load := sync.OnceValues(func() (*state.Contents, error) { return p.Store.Load(ctx) })
	for _, name := range slices.Sorted(maps.Keys(p.Stacks)) {
		stack := p.Stacks[name]
		if _, pending := p.reviews[name]; pending {
			continue
		}
		if stack.Applying != "" {
			contents, err := load()
			if err != nil {
				return err
			}
			if past := contents.Stacks[name]; past != nil && past.Applied != nil && past.Applied.Origin.Commit == stack.Applying {
				run := past.Applied
				p.outcomes.Stacks = append(p.outcomes.Stacks, &model.StackOutcome{
					Name: name, Result: run.Result, Done: run.Planned, Took: run.Finished.Sub(run.Started),
				})
				continue
			}
		}
		delete(p.Stacks, name)
	}
	return nil
}

// attribute finds a thread for operations that no merge owns up to and no report has shown.
func (p *pass) attribute(name string) {
	stack := p.Stacks[name]
	if stack.isOwed() || stack.accountsFor(p.reviews[name]) {
		return
	}
	switch {
	case p.Direct:
		stack.Unseen = templates.DirectPush
		stack.owe(statusThread)
	case len(p.Arrivals) > 0:
		stack.Unseen = templates.PlanDiffers
		stack.join(p.Arrivals[len(p.Arrivals)-1])
	}
}

// holdOn says why a stack may not be applied. With no reason, it may.
func (p *pass) holdOn(ctx context.Context, plan *model.StackPlan, place rules.Place) (templates.Hold, error) {
	stack := p.Stacks[plan.Name]
	hold := templates.Hold{Stack: plan.Name, Freeze: p.court.book.Frozen(plan.Name), Behind: place.Behind, Tied: place.Tied}
	if plan.Fault != nil {
		hold.Reason, hold.Fault = templates.Unplanned, plan.Fault
		return hold, nil //nolint:nilerr // The fault is this stack's result, and goes in its report.
	}
	if hold.Freeze != "" {
		hold.Reason = templates.Frozen
		return hold, nil
	}
	if plan.Blocked {
		hold.Reason = templates.UndecidedDrift
		return hold, nil
	}
	danger, err := p.dangerIn(ctx, plan)
	if err != nil {
		return hold, err
	}
	// No review speaks of a danger. Only an /apply that answers the warning lifts it.
	if danger != "" && (stack.Confirmed == nil || stack.Confirmed.Reason != danger) {
		hold.Reason = danger
		return hold, nil
	}
	approvals := stack.Reviews
	if stack.Confirmed != nil {
		approvals = append([]model.Review{stack.Confirmed.Review}, approvals...)
	}
	confirmed := stack.Confirmed != nil && stack.Confirmed.covers(p.reviews[plan.Name])
	switch unreviewed := model.Unreviewed(p.reviews[plan.Name], approvals); {
	case len(unreviewed) > 0:
		hold.Reason = stack.Unseen
		if hold.Reason != templates.ApplyFailed {
			hold.Unreviewed = unreviewed
		}
	case p.Waves.has(plan.Name, p.Commit):
		// Its apply has left it pending, and another wave would do so for ever.
		hold.Reason = templates.PlanDiffers
	case p.court.book.Stacks[plan.Name].WaitsForApply && !confirmed:
		hold.Reason = templates.AlwaysWaits
	case len(place.Tied) > 0 && !confirmed:
		hold.Reason = templates.OutOfOrder
	case len(place.Behind) > 0:
		hold.Reason = templates.InLine
	}
	return hold, nil
}

// dangerIn finds what could make even a reviewed plan wrong.
func (p *pass) dangerIn(ctx context.Context, plan *model.StackPlan) (templates.HoldReason, error) {
	if p.simulated.NoStateAt != "" {
		return templates.NoState, nil
	}
	if plan.LastCommit != "" {
		if descends, err := p.Mirror.Contains(ctx, p.Commit, plan.LastCommit); err != nil {
			return "", err
		} else if !descends {
			return templates.HistoryRewritten, nil
		}
	}
	if len(p.Stacks[plan.Name].Objections) > 0 {
		return templates.RevertOvertaken, nil
	}
	return "", nil
}
