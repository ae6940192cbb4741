package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// Work is what one step does.
type Work int

const (
	// Wait does nothing. It carries order through a resource that does not change.
	Wait Work = iota
	// Move gives a record its new address.
	Move
	// Make creates a resource, Modify updates one, and Remove deletes one.
	Make
	Modify
	Remove
	// Record writes a record and Forget drops one, with no cloud call.
	Record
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
		if u.forget {
			g.remove[u] = g.add(Forget, u)
		} else if u.action == model.Delete {
			g.remove[u] = g.add(Remove, u)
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

// users returns the units whose records use u. A leftover waits for its successor, and for whatever uses that.
func (p *Plan) users(u *Unit) []*Unit {
	if u.Stored != nil && u.Stored.Leftover && p.byRecord[u.Stored.Former] != nil {
		successor := p.byRecord[u.Stored.Former]
		return append(slices.Clip(successor.usedBy), successor)
	}
	return u.usedBy
}

func (g *stepGraph) childrenFirst(p *Plan, units []*Unit) []edge {
	return g.afterUsers(p, units, g.remove)
}

// detachFirst has a resource that stays let go of one that is deleted.
func (g *stepGraph) detachFirst(p *Plan, units []*Unit) []edge {
	return slices.DeleteFunc(g.afterUsers(p, units, g.write), func(e edge) bool {
		gone, user := g.steps[e.later].Unit, g.steps[e.first].Unit
		// A replaced user lets go by being deleted, and one that waits for the replacement cannot go before it.
		return !gone.createFirst && (user.action == model.Replace || slices.Contains(user.uses, gone))
	})
}

func (g *stepGraph) afterUsers(p *Plan, units []*Unit, stepOf map[*Unit]int) []edge {
	var edges []edge
	for _, u := range units {
		removal, removed := g.remove[u]
		if !removed {
			continue
		}
		for _, user := range p.users(u) {
			if index, ok := stepOf[user]; ok && user != u {
				edges = append(edges, edge{first: index, later: removal})
			}
		}
	}
	return edges
}

// freeIdentities deletes a resource before another takes its native id. The type does not count, since a file and
// a folder cannot share a path either.
func (g *stepGraph) freeIdentities(units []*Unit) []edge {
	return g.freeFirst(units,
		func(u *Unit) []string { return []string{diff.Hash(u.homePlace, u.NativeID())} },
		func(u *Unit) []string {
			if claimed, known := u.claimedIdentity(); known {
				return []string{diff.Hash(claimed.place, claimed.id)}
			}
			return nil
		})
}

// freeNames does the same where the id is the cloud's choice, and a create-only text may be a unique name or range.
func (g *stepGraph) freeNames(units []*Unit) []edge {
	names := func(u *Unit, place string, code model.Object) []string {
		var names []string
		for property, value := range code {
			if text, ok := value.(model.String); ok && u.Schema.Root().Field(property).CreateOnly {
				names = append(names, diff.Hash(place, u.Address.Type, property, string(text)))
			}
		}
		slices.Sort(names)
		return names
	}
	return g.freeFirst(units,
		func(u *Unit) []string {
			if u.action != model.Delete {
				return nil
			}
			return names(u, u.homePlace, u.Stored.Declared)
		},
		func(u *Unit) []string {
			if _, known := u.claimedIdentity(); known {
				return nil
			}
			return names(u, u.place, u.code)
		})
}

// freeFirst orders the deletions that hold a key before the creates that claim it. They meet in one Wait, so that
// the edges grow with the sum of the two and not with their product.
func (g *stepGraph) freeFirst(units []*Unit, holds, claims func(*Unit) []string) []edge {
	holders := map[string][]int{}
	for _, u := range units {
		if u.action.Destructive() {
			for _, key := range holds(u) {
				holders[key] = append(holders[key], g.remove[u])
			}
		}
	}
	var edges []edge
	freed := map[string]int{}
	for _, u := range units {
		if !u.fresh() || len(holders) == 0 {
			continue
		}
		for _, key := range claims(u) {
			if holders[key] == nil {
				continue
			}
			if _, ok := freed[key]; !ok {
				freed[key] = g.add(Wait, nil, holders[key]...)
			}
			edges = append(edges, edge{first: freed[key], later: g.write[u]})
		}
	}
	return edges
}
