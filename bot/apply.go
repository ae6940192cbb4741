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
	if len(names) > 0 {
		p.Log.Info("applying", "commit", p.Commit, "stacks", names)
		outcome, again, err := p.applyStacks(ctx, p.simulated, engine.ApplyOptions{Stacks: names, Origins: origins})
		if again || err != nil {
			return again, err
		}
		p.outcomes.Stacks, p.outcomes.Warnings = append(p.outcomes.Stacks, outcome.Stacks...), outcome.Warnings
	}
	p.outcomes.Stacks = append(p.outcomes.Stacks, refused...)
	return false, nil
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

// applyStacks says to simulate again, and has no outcome, when another apply came first.
func (r *Repository) applyStacks(
	ctx context.Context, simulated *engine.Simulation, options engine.ApplyOptions,
) (outcome *model.Outcome, again bool, err error) {
	outcome, err = r.Engine.Apply(ctx, simulated, options)
	held, isHeld := errors.AsType[*state.HeldError](err)
	switch {
	case ctx.Err() != nil:
		return nil, false, ctx.Err()
	case isHeld:
		r.Log.Info("waiting for another apply", "stack", held.Stack)
		return nil, true, r.Store.AwaitFree(ctx, held.Stack)
	case errors.Is(err, engine.ErrStale):
		return nil, true, nil
	case err != nil:
		outcome = refusal(options.Stacks, err)
	}
	return outcome, false, nil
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
