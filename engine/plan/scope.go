package plan

import (
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// findNeeds notes which stacks cannot be applied without which.
func (p *Plan) findNeeds() {
	need := func(stack, needed string) {
		if from := p.stackPlans[stack]; stack != needed && from != nil && !slices.Contains(from.Needs, needed) {
			from.Needs = append(from.Needs, needed)
			slices.Sort(from.Needs)
		}
	}
	for _, u := range p.units {
		if !u.managed || !u.pending() {
			continue
		}
		here := u.Address.Stack
		for _, used := range u.uses {
			if used.fresh() || used.action == model.Adopt || used.renamed() {
				need(here, used.Address.Stack)
			}
		}
		for _, binding := range u.bindings {
			reference, ok := binding.Of.(model.Reference)
			if used := p.byAddress[reference.Address]; ok && used.pending() && used.moved(reference.Property, binding.Value) {
				need(here, used.Address.Stack)
			}
		}
		for _, user := range u.usedBy {
			if u.action.Destructive() && user.pending() {
				need(here, user.Address.Stack)
			}
		}
		for _, address := range u.unsettled() {
			need(here, address.Stack)
		}
		if u.renamed() {
			there := u.Stored.Address.Stack
			p.stackPlans[there].Pending = true
			need(here, there)
			need(there, here)
		}
	}
}

// Affected returns the stacks that have something to apply, or a problem.
func (p *Plan) Affected() []string {
	affected := map[string]bool{}
	for name, stack := range p.stackPlans {
		if stack.Pending {
			affected[name] = true
		}
	}
	for _, problem := range p.problems {
		affected[problem.Address.Stack] = true
	}
	return slices.Sorted(maps.Keys(affected))
}

// WithDependents returns the given stacks, and every stack that has to change because of them.
func (p *Plan) WithDependents(stacks []string) []string {
	needing := map[string][]string{}
	for name, stack := range p.stackPlans {
		for _, needed := range stack.Needs {
			needing[needed] = append(needing[needed], name)
		}
	}
	reached := map[string]bool{}
	for queue := slices.Clone(stacks); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, needing[queue[0]]...)
		}
	}
	return slices.Sorted(maps.Keys(reached))
}

// Edited returns the stacks that the forma declares differently from base.
func (d *Draft) Edited(base *model.Forma) []string {
	edited := map[string]bool{}
	for name := range d.declared {
		edited[name] = !slices.Contains(base.Stacks, d.stacks[name])
	}
	before := make(map[model.Address]*model.Resource, len(base.Resources))
	for _, resource := range base.Resources {
		before[resource.Address] = resource
	}
	type schemas struct{ was, is *model.Schema }
	same := map[schemas]bool{}
	for _, is := range d.Forma.Resources {
		was := before[is.Address]
		delete(before, is.Address)
		if was == nil || !sameDeclaration(was, is) {
			edited[is.Address.Stack] = true
			continue
		}
		pair := schemas{was.Schema, is.Schema}
		if _, compared := same[pair]; !compared {
			same[pair] = sameSchema(was.Schema, is.Schema)
		}
		edited[is.Address.Stack] = edited[is.Address.Stack] || !same[pair]
	}
	for address := range before {
		edited[address.Stack] = d.declared[address.Stack]
	}
	maps.DeleteFunc(edited, func(_ string, differs bool) bool { return !differs })
	return slices.Sorted(maps.Keys(edited))
}

func sameDeclaration(a, b *model.Resource) bool {
	return model.Equal(a.Properties, b.Properties) && sameOptions(a.Options, b.Options) &&
		a.Alias == b.Alias && a.Adopt == b.Adopt &&
		SameTarget(a.Target, b.Target) && (a.Target == nil || a.Target.Label == b.Target.Label)
}
