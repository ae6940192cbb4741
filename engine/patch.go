package engine

import (
	"context"
	"fmt"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/plan"
)

// SimulatePatch works out, in patch mode, the changes that head makes to base and no others. Unlike a pull request's
// simulation it can be applied, but only on targets that base or state already defines.
func (e *Engine) SimulatePatch(ctx context.Context, base, head Source) (*Simulation, error) {
	request := Request{Source: head, Mode: model.PatchMode, partial: true}
	w, err := e.gather(ctx, request)
	if err != nil {
		return nil, err
	}
	merged, err := base(ctx)
	if err != nil {
		return nil, fmt.Errorf("evaluating the base: %w", err)
	}
	w.forma = plan.OwnChanges(merged, w.forma, w.contents.Stacks)
	trusts := trustedTargets(world{base: merged, contents: w.contents})
	var problems model.Problems
	for _, resource := range w.forma.Resources {
		if !trusts(resource.Target) {
			problems = append(problems, model.Problem{
				Position: resource.Position, Address: resource.Address, Advice: "Merge the change to the target first.",
				Message: fmt.Sprintf("a patch cannot use target %q, whose settings have not been merged", resource.Target.Label),
			})
		}
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	return e.simulate(ctx, request, w)
}
