package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// Forgetting is resources that can be taken out of state together.
type Forgetting struct {
	// Resources is in order of address.
	Resources []Recorded

	stacks map[string]*model.StackState
}

// PlanForget returns the resources that the selectors name, or with none all those of the stacks. It calls no cloud.
// While an apply holds one of their stacks the error is a *state.HeldError.
func (e *Engine) PlanForget(ctx context.Context, stacks, selectors []string) (*Forgetting, error) {
	b, err := e.openBooks(ctx, stacks)
	if err != nil {
		return nil, err
	}
	addresses := b.present()
	if len(selectors) > 0 {
		if addresses, err = b.resolve(ctx, selectors); err != nil {
			return nil, err
		}
	}
	plan := &Forgetting{Resources: b.lookUp(addresses), stacks: map[string]*model.StackState{}}
	for _, address := range addresses {
		plan.stacks[address.Stack] = b.all[address.Stack]
	}
	for _, stack := range plan.stacks {
		if err := e.config.Store.CheckIdle(ctx, stack); err != nil {
			return nil, staleIfMoved(err)
		}
	}
	return plan, b.checkUsers(ctx, plan)
}

// checkUsers refuses what is recorded as in use, and gives way to a run that may be about to use it.
func (b books) checkUsers(ctx context.Context, plan *Forgetting) error {
	losing := func(stack string) bool { return plan.stacks[stack] != nil }
	for name, stack := range b.all {
		if run := stack.LastRun; !losing(name) && run != nil && run.Result == "" && slices.ContainsFunc(run.Uses, losing) {
			if err := b.config.Store.CheckIdle(ctx, stack); err != nil {
				return staleIfMoved(err)
			}
		}
	}
	resources := slices.Clone(plan.Resources)
	_, usedBy := b.edges()
	for i := range resources {
		resources[i].UsedBy = sortedSet(usedBy[resources[i].Address])
	}
	return refuseToForget(resources)
}

func refuseToForget(resources []Recorded) error {
	var problems model.Problems
	forgotten := map[model.Address]bool{}
	for _, r := range resources {
		forgotten[r.Address] = true
	}
	for _, r := range resources {
		if r.Intent != nil && !r.Intent.Unknown {
			problems = append(problems, model.Problem{
				Address: r.Address, Message: fmt.Sprintf("an interrupted %s of it has not been settled", r.Intent.Action),
				Advice: "Apply its stack, which finds out what became of the call. Then forget it.",
			})
		}
		for _, user := range r.UsedBy {
			// Nothing rests on a create whose outcome is unknown, since it gave no values.
			if !forgotten[user] && r.Record != nil {
				problems = append(problems, model.Problem{
					Address: r.Address, Message: user.String() + " still uses it",
					Advice: "Forget that too, or first apply code in which it does not depend on this one.",
				})
			}
		}
	}
	return problems.Err()
}

// Forget drops the records under their stacks' leases, each stack's in one entry. ErrStale and *state.HeldError mean
// that nothing was dropped, and call for a new plan.
func (e *Engine) Forget(ctx context.Context, plan *Forgetting, origin model.Origin) (err error) {
	run := model.Run{Mode: model.ForgetMode, Origin: origin, Started: time.Now().UTC()}
	logs := map[string]*state.Writer{}
	defer func() {
		if run.Result, run.Finished = model.Succeeded, time.Now().UTC(); err != nil {
			run.Result = model.Skipped
		}
		for name, log := range logs {
			if ending := log.End(run); ending != nil {
				err = errors.Join(err, fmt.Errorf("stack %q may still have its records, so run the command again: %w", name, ending))
			}
		}
	}()
	for _, name := range slices.Sorted(maps.Keys(plan.stacks)) {
		log, err := e.config.Store.Begin(ctx, plan.stacks[name], run)
		if err != nil {
			return staleIfMoved(err)
		}
		logs[name] = log
	}
	// While a person was being asked, another stack may have come to use one of them.
	b, err := e.openBooks(ctx, nil)
	if err == nil {
		err = b.checkUsers(ctx, plan)
	}
	if err != nil {
		return err
	}
	drops := map[string][]model.Event{}
	for _, r := range plan.Resources {
		drops[r.Address.Stack] = append(drops[r.Address.Stack], model.Event{Drop: r.Address})
	}
	for name, log := range logs {
		log.Queue(drops[name]...)
	}
	return nil
}
