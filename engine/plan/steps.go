package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// Work is what one step does.
type Work int

const (
	// Wait does nothing. It carries order through a resource that does not change.
	Wait Work = iota
	// Move gives a record its new address.
	Move
	// Make creates a resource.
	Make
	// Modify updates a resource.
	Modify
	// Remove deletes a resource.
	Remove
	// Record writes a record, with no cloud call.
	Record
	// Forget drops a record, with no cloud call.
	Forget
)

// Step is one node of the graph that an apply walks.
type Step struct {
	Work Work
	// Unit is nil for a Wait that belongs to no resource.
	Unit *Unit
	// After holds the indexes of the steps that must succeed first.
	After []int
}

// Steps returns the graph that applies the given stacks. It has no cycle.
func (p *Plan) Steps(stacks []string) []Step {
	g := stepGraph{write: map[*Unit]int{}, remove: map[*Unit]int{}}
	applied := map[string]bool{}
	for _, stack := range stacks {
		applied[stack] = true
	}
	var units []*Unit
	for _, u := range p.order {
		if u.managed && applied[u.Address.Stack] {
			units = append(units, u)
			g.addUnit(u)
		}
	}
	// These orders are wishes, most pressing first. Old edges may contradict new ones, or each other.
	for _, wishes := range [][]edge{g.childrenFirst(p, units), g.freeIdentities(units), g.detachFirst(p, units), g.freeNames(units)} {
		g.addUnlessCyclic(wishes)
	}
	return g.steps
}

type stepGraph struct {
	steps []Step
	// write and remove hold the index of the step that makes a unit current, and of the one that deletes it.
	write, remove map[*Unit]int
}

func (g *stepGraph) add(work Work, u *Unit, after ...int) int {
	g.steps = append(g.steps, Step{Work: work, Unit: u, After: slices.Clone(after)})
	return len(g.steps) - 1
}

func (g *stepGraph) addUnit(u *Unit) {
	var start []int
	if u.renamed() {
		start = []int{g.add(Move, u)}
	}
	if u.Resource == nil {
		switch {
		case u.forget:
			g.remove[u] = g.add(Forget, u)
		case u.action == model.Delete:
			g.remove[u] = g.add(Remove, u)
		case u.kept != nil:
			g.add(Record, u)
		}
		return
	}
	if u.action == model.Replace && !u.createFirst {
		g.remove[u] = g.add(Remove, u, start...)
		start = []int{g.remove[u]}
	}
	for _, used := range u.uses {
		if index, ok := g.write[used]; ok {
			start = append(start, index)
		}
	}
	work := Wait
	switch {
	case u.fresh():
		work = Make
	case u.action == model.Update:
		work = Modify
	case u.pending():
		work = Record
	}
	g.write[u] = g.add(work, u, start...)
	if u.action == model.Replace && u.createFirst {
		g.remove[u] = g.add(Remove, u, g.write[u])
	}
}
