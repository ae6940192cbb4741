package plan

import (
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// link ties each declaration to what it refers to, and each record to what it used.
func (d *Draft) link() {
	for _, u := range d.units {
		if u.Resource != nil {
			for _, address := range u.Resource.Options.DependsOn {
				d.use(u, address)
			}
			model.Walk(u.code, func(leaf model.Value) {
				if reference, ok := leaf.(model.Reference); ok {
					d.use(u, reference.Address)
				}
			})
			u.sortUses()
		}
		if u.Stored != nil {
			for _, address := range recordedUses(u.Stored) {
				if used := d.byRecord[address]; used != nil && used != u {
					used.usedBy = append(used.usedBy, u)
				}
			}
		}
	}
}

func (d *Draft) use(u *Unit, address model.Address) {
	switch used := d.byAddress[address]; {
	case used != nil && (used.Resource != nil || !used.managed):
		u.uses = append(u.uses, used)
	case d.declared[address.Stack]:
		d.refuse(u, "Add that resource to a forma block, or take the reference out.",
			"it refers to %s, which is not declared", address)
	default:
		d.refuse(u, "Apply that stack first, or name its file too.",
			"it refers to %s, which is not declared in these files and not recorded in state", address)
	}
}

func (u *Unit) sortUses() {
	slices.SortFunc(u.uses, func(a, b *Unit) int { return a.Address.Compare(b.Address) })
	u.uses = slices.Compact(u.uses)
}

// sort orders the units so that each comes after those it uses, and refuses a cycle.
func (d *Draft) sort() {
	const visiting, done = 1, 2
	marks := make(map[*Unit]int, len(d.units))
	d.order = make([]*Unit, 0, len(d.units))
	var trail []*Unit
	var visit func(u *Unit)
	visit = func(u *Unit) {
		switch marks[u] {
		case done:
			return
		case visiting:
			if len(d.problems) == 0 {
				d.refuseCycle(trail[slices.Index(trail, u):])
			}
			return
		}
		marks[u], trail = visiting, append(trail, u)
		for _, used := range u.uses {
			visit(used)
		}
		marks[u], trail = done, trail[:len(trail)-1]
		d.order = append(d.order, u)
	}
	for _, u := range d.units {
		visit(u)
	}
}

func (d *Draft) refuseCycle(cycle []*Unit) {
	const shown = 20
	var names []string
	for _, u := range cycle[:min(len(cycle), shown)] {
		names = append(names, u.Address.String())
	}
	if len(cycle) > shown {
		names = append(names, "…")
	}
	d.refuse(cycle[0], "Take one of these references out, or move it into a resource of its own.",
		"its references form a cycle: %s → %s", strings.Join(names, " → "), names[0])
}
