package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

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
