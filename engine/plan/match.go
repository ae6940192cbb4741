package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// match makes a unit of each declaration and each record, and one unit of a pair.
func (d *Draft) match() {
	for _, resource := range d.Forma.Resources {
		state := d.States[resource.Address.Stack]
		u := &Unit{Address: resource.Address, Schema: resource.Schema, Resource: resource, managed: true}
		u.written = diff.Mask(u.Schema.Root(), resource.Properties, d.concealLiteral)
		u.code = u.written
		if state != nil {
			u.Stored, u.intent = state.Records[u.Address], state.Intents[u.Address]
		}
		d.add(u)
	}
	d.matchRenames()
	for name, state := range d.States {
		for address, record := range state.Records {
			if d.byRecord[address] != nil {
				continue
			}
			u := &Unit{Address: address, Schema: state.Schemas[address.Type], Stored: record, intent: state.Intents[address]}
			u.managed = d.declared[name] && d.Mode == model.Reconcile
			if u.Schema == nil {
				d.refuse(u, "Restore the state from a backup.", "state has a record of it, but no schema for its type")
			}
			d.add(u)
		}
	}
	slices.SortFunc(d.units, func(a, b *Unit) int { return a.Address.Compare(b.Address) })
	for _, u := range d.units {
		d.byStack[u.Address.Stack] = append(d.byStack[u.Address.Stack], u)
		// Records that were not written since a rename still use the old address.
		if r := u.Stored; r != nil && !r.Former.IsZero() && !r.Leftover && d.byRecord[r.Former] == nil {
			d.byRecord[r.Former] = u
		}
	}
}

func (d *Draft) add(u *Unit) {
	d.units = append(d.units, u)
	d.byAddress[u.Address] = u
	if u.Stored != nil {
		d.byRecord[u.Stored.Address] = u
	}
}

// matchRenames gives declarations that have no record the one that their alias names, or the one that a rename took
// from their address.
func (d *Draft) matchRenames() {
	renamedFrom := map[model.Address]*model.Record{}
	for _, state := range d.States {
		for _, record := range state.Records {
			if !record.Former.IsZero() && !record.Leftover && d.byAddress[record.Address] == nil {
				renamedFrom[record.Former] = record
			}
		}
	}
	for _, u := range d.units {
		if u.Stored != nil {
			continue
		}
		alias := u.Resource.Alias
		former := d.State(alias.Stack)
		if record := former.Records[alias]; record != nil {
			d.rename(u, record)
		} else if intent := former.Intents[alias]; intent != nil && alias != u.Address && (intent.Unknown || alias.Stack != u.Address.Stack) {
			// Within one stack, recovery comes first and turns the create into a rename.
			d.refuse(u, "Apply it under that address first.", "its alias names %s, whose create was interrupted", alias)
		} else if record := renamedFrom[u.Address]; record != nil && d.undoesRename(u, record) {
			d.rename(u, record)
		}
	}
}

// undoesRename guards a record whose stack these files do not declare: another file may, so only the very same
// declaration takes it back.
func (d *Draft) undoesRename(u *Unit, record *model.Record) bool {
	stackless := func(reference model.Reference) model.Value {
		reference.Address.Stack = ""
		return reference
	}
	return d.byRecord[record.Address] == nil &&
		(d.declared[record.Address.Stack] || model.Equal(model.Rewrite(u.code, stackless), model.Rewrite(record.Declared, stackless)))
}

func (d *Draft) rename(u *Unit, record *model.Record) {
	old := record.Address
	switch other := d.byRecord[old]; {
	case d.Mode == model.PatchMode:
		d.refuse(u, "Reconcile the stack instead.", "a patch cannot rename it from %s", old)
	case old.Type != u.Address.Type:
		d.refuse(u, "An alias cannot change a resource's type.", "its alias names %s", old)
	case other != nil && other.Address == old:
		d.refuse(u, "Rename first, and reuse the old label in a later change.", "its alias names %s, which is still declared", old)
	case other != nil:
		d.refuse(u, "Keep the alias on one of them.", "its alias names %s, and so does that of %s", old, other.Address)
	default:
		u.Stored = record
		if u.intent == nil || !u.intent.Unknown {
			u.intent = d.States[old.Stack].Intents[old]
		}
		d.byRecord[old] = u
		if !d.declared[old.Stack] {
			d.stacks[old.Stack] = d.States[old.Stack].Stack
		}
	}
}
