package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// restorable reports whether a stack's plan does nothing but put hand-made changes back, under a policy that both
// the code and the baseline have.
func (p *Plan) restorable(name string) bool {
	stack, state := p.stackPlans[name], p.State(name)
	if !state.Stack.AutoReconcile || len(stack.Drift) == 0 || state.Unfinished() || len(stack.Needs)+len(p.Settings(name)) > 0 {
		return false
	}
	needsPerson := func(drift model.Drift) bool {
		return drift.Decision != model.Revert || drift.Patched || drift.Kind == model.StaleCode
	}
	return !slices.ContainsFunc(stack.Drift, needsPerson) && !slices.ContainsFunc(p.byStack[name], func(u *Unit) bool {
		return u.pending() && !p.onlyRestores(u) || u.Stored != nil && u.Stored.Patch != nil
	})
}

func (p *Plan) onlyRestores(u *Unit) bool {
	if u.Resource == nil || u.Stored == nil || u.renamed() || u.action.Destructive() || u.Stored.Target != u.targetLabel() {
		return false
	}
	// A value may differ from the baseline's only by coming from a resource that is made again.
	return model.Equal(u.written, u.Stored.Declared) && sameOptions(u.Stored.Options, u.Resource.Options) &&
		slices.EqualFunc(u.Stored.Bindings, u.bindings, func(was, is model.Binding) bool {
			reference, refers := is.Of.(model.Reference)
			return model.Equal(was.Value, is.Value) || refers && p.byAddress[reference.Address].fresh()
		})
}
