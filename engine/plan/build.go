package plan

import (
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// Plan is a Draft with a verdict on every unit. The verdicts live in the Draft, so only its latest Plan is valid.
type Plan struct {
	*Draft
	stackPlans map[string]*model.StackPlan
	deferred   []model.Warning
}

// Build reaches a verdict on every unit. One that live does not have is taken to be at its baseline.
func (d *Draft) Build(live map[*Unit]Live) *Plan {
	p := d.build(live)
	// Undecided drift never stops a change to protect or ignore alone: such a stack is planned against its
	// baseline, which leaves the drift for another day.
	unread := map[string][]model.Drift{}
	for name, stack := range p.stackPlans {
		if stack.Blocked && slices.ContainsFunc(stack.Changes, func(c *model.Change) bool { return len(c.Options) > 0 }) {
			unread[name] = stack.Drift
		}
	}
	for len(unread) > 0 {
		partial := maps.Clone(live)
		maps.DeleteFunc(partial, func(u *Unit, _ Live) bool { return unread[u.Address.Stack] != nil })
		p = d.build(partial)
		tried := len(unread)
		maps.DeleteFunc(unread, func(name string, _ []model.Drift) bool { return !d.onlyOptionsChange(name) })
		if len(unread) == tried {
			break
		}
		if len(unread) == 0 {
			return d.build(live)
		}
	}
	for name, drift := range unread {
		p.stackPlans[name].Drift = slices.DeleteFunc(drift, func(drift model.Drift) bool { return drift.Decision != "" })
	}
	return p
}

func (d *Draft) onlyOptionsChange(stack string) bool {
	return !slices.ContainsFunc(d.byStack[stack], func(u *Unit) bool {
		return u.action != "" || u.renamed() || u.intent != nil || u.Resource == nil && d.usesDoomed(u.Stored) ||
			u.Resource != nil && (!model.Equal(u.written, u.Stored.Declared) || u.Stored.Target != u.targetLabel())
	})
}

func (d *Draft) build(live map[*Unit]Live) *Plan {
	d.problems, d.expanded = nil, 0
	d.findAttachments(live)
	// Deletions depend on nothing, and a declared child has to know whether its old parent goes.
	for _, declared := range []bool{false, true} {
		for _, u := range d.order {
			if (u.Resource != nil) == declared {
				read, ok := live[u]
				d.decide(u, read, ok)
			}
		}
	}
	d.spreadCreateFirst()
	firm := len(d.problems)
	d.guardIdentities()
	for _, declared := range []bool{false, true} {
		for _, u := range d.order {
			if u.managed && (u.Resource != nil) == declared {
				d.guard(u)
				d.describe(u)
			}
		}
	}
	p := &Plan{Draft: d, stackPlans: make(map[string]*model.StackPlan, len(d.stacks))}
	for name := range d.stacks {
		p.stackPlans[name] = d.summarise(name)
	}
	p.findNeeds()
	p.deferRefusals(firm)
	for name, stack := range p.stackPlans {
		stack.Restorable = p.restorable(name)
	}
	return p
}

// deferRefusals turns the refusals of stacks that wait for a decision into warnings, since the decision may take
// away what they refuse: a protected resource is not replaced if its drift is absorbed. Those before firm stand.
func (p *Plan) deferRefusals(firm int) {
	if len(p.problems) == firm {
		return
	}
	var blocked []string
	for name, stack := range p.stackPlans {
		if stack.Blocked {
			blocked = append(blocked, name)
		}
	}
	waiting := p.WithDependents(blocked)
	standing := slices.DeleteFunc(p.problems[firm:], func(problem model.Problem) bool {
		deferred := slices.Contains(waiting, problem.Address.Stack)
		if deferred {
			p.deferred = append(p.deferred, model.Warning{
				Stack: problem.Address.Stack, Address: problem.Address, Message: "As it stands this would be refused: " + problem.Message + ".",
			})
		}
		return deferred
	})
	p.problems = p.problems[:firm+len(standing)]
}

// Problems returns the reasons why the given stacks cannot be applied, as model.Problems, or nil.
func (p *Plan) Problems(stacks []string) error {
	return slices.DeleteFunc(slices.Clone(p.problems), func(problem model.Problem) bool {
		return !slices.Contains(stacks, problem.Address.Stack)
	}).Err()
}

// Show returns what a person sees of the given stacks.
func (p *Plan) Show(stacks []string) *model.Plan {
	shown := &model.Plan{Mode: p.Mode, Warnings: p.warnings(stacks)}
	for _, name := range slices.Sorted(slices.Values(stacks)) {
		shown.Stacks = append(shown.Stacks, p.stackPlans[name])
	}
	return shown
}
