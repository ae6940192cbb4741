package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

func (p *pass) apply(ctx context.Context, names []string) (again bool, err error) {
	origins := map[string]model.Origin{}
	for _, name := range names {
		p.Stacks[name].Applying, origins[name] = p.Commit, p.Stacks[name].originAt(p.Commit)
	}
	// With the approvals stored, an apply that is killed resumes by itself.
	p.Settled = false
	if err := p.save(ctx); err != nil {
		return false, err
	}
	names, refused := p.withSecrets(names)
	for _, batch := range p.batchesOf(names) {
		p.Log.Info("applying", "commit", p.Commit, "stacks", batch)
		tried, err := p.applyStacks(ctx, p.simulated, engine.ApplyOptions{Stacks: batch, Origins: origins})
		if tried.again || err != nil {
			return tried.again, err
		}
		if tried.refused && len(groupsOf(p.simulated.Plan, batch)) > 1 {
			for _, name := range batch {
				p.Stacks[name].Alone = true
			}
			return true, p.save(ctx)
		}
		p.outcomes.Stacks, p.outcomes.Warnings = append(p.outcomes.Stacks, tried.Stacks...), append(p.outcomes.Warnings, tried.Warnings...)
	}
	p.outcomes.Stacks = append(p.outcomes.Stacks, refused...)
	return false, nil
}

// batchesOf keeps stacks together, which is quickest, but for those that have been part of a refusal.
func (p *pass) batchesOf(names []string) (batches [][]string) {
	var together []string
	for _, group := range groupsOf(p.simulated.Plan, names) {
		if slices.ContainsFunc(group, func(name string) bool { return p.Stacks[name].Alone }) {
			batches = append(batches, group)
		} else {
			together = append(together, group...)
		}
	}
	if len(together) == 0 {
		return batches
	}
	return slices.Insert(batches, 0, together)
}

// groupsOf divides stacks so that none needs one of another group.
func groupsOf(plan *model.Plan, names []string) (groups [][]string) {
	linked := map[string][]string{}
	for _, name := range names {
		for _, needed := range plan.Stack(name).Needs {
			linked[name], linked[needed] = append(linked[name], needed), append(linked[needed], name)
		}
	}
	placed := map[string]bool{}
	for _, name := range names {
		var group []string
		for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; !placed[next] {
				placed[next], group, queue = true, append(group, next), append(queue, linked[next]...)
			}
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// withSecrets fails the stacks that lack a secret's value, and those that need them, so that the others can go.
func (p *pass) withSecrets(names []string) (ready []string, refused []*model.StackOutcome) {
	lacking := map[string]bool{}
	for _, name := range names {
		if err := p.simulated.MissingSecrets(name); err != nil {
			lacking[name], refused = true, append(refused, refusal([]string{name}, err).Stacks...)
		}
	}
	ready = p.simulated.Applicable(func(s *model.StackPlan) bool { return slices.Contains(names, s.Name) && !lacking[s.Name] })
	for _, name := range names {
		if !lacking[name] && !slices.Contains(ready, name) {
			refused = append(refused, &model.StackOutcome{Name: name, Result: model.Skipped})
		}
	}
	return ready, refused
}

// attempt is what came of asking the engine to apply.
type attempt struct {
	*model.Outcome
	// again says to simulate again, because another apply came first. There is no outcome then.
	again bool
	// refused is set when nothing was started. The outcome has the cause.
	refused bool
}

func (r *Repository) applyStacks(ctx context.Context, simulated *engine.Simulation, options engine.ApplyOptions) (attempt, error) {
	outcome, err := r.Engine.Apply(ctx, simulated, options)
	held, isHeld := errors.AsType[*state.HeldError](err)
	switch {
	case ctx.Err() != nil:
		return attempt{}, ctx.Err()
	case isHeld:
		r.Log.Info("waiting for another apply", "stack", held.Stack)
		return attempt{again: true}, r.Store.AwaitFree(ctx, held.Stack)
	case errors.Is(err, engine.ErrStale):
		return attempt{again: true}, nil
	case err != nil:
		return attempt{Outcome: refusal(options.Stacks, err), refused: true}, nil
	}
	return attempt{Outcome: outcome}, nil
}

// refusal is the outcome of an apply that the engine would not start, or could not record.
func refusal(names []string, cause error) *model.Outcome {
	outcome := &model.Outcome{}
	for _, name := range names {
		outcome.Stacks = append(outcome.Stacks,
			&model.StackOutcome{Name: name, Result: model.Failed, Failures: []model.Failure{{Message: cause.Error()}}})
	}
	return outcome
}
