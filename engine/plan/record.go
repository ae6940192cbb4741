package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// nextRecord returns the record that a successful write leads to. observed is the live resource before the write,
// and nil for a create.
func (p *Plan) nextRecord(u *Unit, observed model.Object) *model.Record {
	next := model.Record{NativeID: u.NativeID()}
	if u.record != nil {
		next = *u.record
	}
	next.Address, next.Target, next.Incomplete = u.Address, u.targetLabel(), false
	if u.renamed() {
		next.Former = u.Stored.Address
	}
	uses := make([]model.Address, len(u.uses))
	for i, used := range u.uses {
		uses[i] = used.Address
	}
	if p.Mode == model.PatchMode {
		if next.Patch != nil {
			uses = append(uses, next.Patch.Uses...)
			slices.SortFunc(uses, model.Address.Compare)
		}
		if u.record != nil && u.record.Gone() {
			// Its deletion was absorbed, so no reconcile has declared what the patch makes.
			next.Declared, next.Bindings, next.Observed, next.Uses = nil, nil, nil, nil
			next.Options, next.Absorbed, next.Revision = model.Options{}, nil, 0
		}
		if u.record == nil || u.record.Gone() {
			next.Options.Protect = u.Resource.Options.Protect
		}
		next.Patch = &model.Patch{Sent: u.declared, Uses: slices.Compact(uses)}
		if observed != nil {
			// Hand-made changes stay out of this layer too, so that they are never taken for a patch's work.
			next.Patch.Observed = diff.Without(u.Schema.Root(), u.sides.Observed, diff.WriteOnly)
		}
		return &next
	}
	next.Declared, next.Bindings, next.Options = u.code, u.bindings, u.Resource.Options
	next.Observed, next.Uses, next.Patch, next.Absorbed = observed, uses, nil, u.absorbed
	next.Revision++
	return &next
}

// patchedDeclaration returns what a resource has been told so far, once a patch has written the paths. Where the
// patch builds on a change made by hand, only the whole value that it sent accounts for what the cloud then holds.
func (u *Unit) patchedDeclaration(sent model.Object, paths []model.Path) model.Object {
	told := diff.Merge(u.Schema.Root(), model.PatchMode, diff.Sides{Declared: u.declared, Actual: u.sides.Previous})
	byHand := diff.NewPathSet(driftPaths(u.drift))
	mixed := slices.DeleteFunc(slices.Clone(paths), func(path model.Path) bool { return !byHand.Overlaps(path) })
	return diff.Copy(diff.Copy(u.sides.Previous, told, paths), sent, mixed)
}

// Rerecord returns the record of a unit that is adopted, or that changes in state alone.
func (p *Plan) Rerecord(u *Unit) (*model.Record, error) {
	if u.kept != nil {
		return u.kept, nil
	}
	if !u.read {
		// Nothing was compared, so the baseline stays and its drift is still there to decide.
		next := *u.Stored
		next.Options = u.Resource.Options
		return &next, nil
	}
	if err := p.redeclare(u); err != nil {
		return nil, err
	}
	return p.nextRecord(u, u.actual), nil
}

// Moved returns a renamed unit's record at its new address.
func (u *Unit) Moved() *model.Record {
	moved := *u.Stored
	moved.Address, moved.Former = u.Address, u.Stored.Address
	if !u.relocated {
		moved.Target = u.targetLabel()
	}
	return &moved
}

// Current returns the record of the unit's existing resource, as it stands after any Move step.
func (u *Unit) Current() *model.Record {
	if u.renamed() {
		return u.Moved()
	}
	return u.Stored
}

// CreatesFirst reports whether the unit's old resource outlives the making of its new one.
func (u *Unit) CreatesFirst() bool { return u.createFirst }

// Leftover returns a record at an address that no code declares, so that any later plan deletes its resource.
func Leftover(record *model.Record) *model.Record {
	leftover := *record
	leftover.Leftover, leftover.Former = true, record.Address
	leftover.Address.Label += "~old-" + diff.Hash(record.NativeID)[:6]
	return &leftover
}

// ownAddress returns a record's address, and for a leftover the one that it had, so that what was approved or
// decided for it there still counts.
func ownAddress(record *model.Record) model.Address {
	if record.Leftover {
		return record.Former
	}
	return record.Address
}

// recordedUses returns what a record's resource depends on, by its baseline or by a patch.
func recordedUses(record *model.Record) []model.Address {
	if record.Patch == nil {
		return record.Uses
	}
	return slices.Concat(record.Uses, record.Patch.Uses)
}

// topObserved returns the observation of the record's top layer.
func topObserved(record *model.Record) model.Object {
	if record.Patch != nil {
		return record.Patch.Observed
	}
	return record.Observed
}

// withObserved returns the record with the observation of its top layer replaced.
func withObserved(record *model.Record, nativeID string, observed model.Object) *model.Record {
	next := *record
	next.NativeID = nativeID
	if record.Patch != nil {
		next.Patch = &model.Patch{Sent: record.Patch.Sent, Observed: observed, Uses: record.Patch.Uses}
	} else {
		next.Observed = observed
	}
	return &next
}
