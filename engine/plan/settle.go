package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// unknowable stands for a write-only value that a resource may or may not have. It equals no declared value, so
// a plan sends or removes it.
var unknowable = model.Secret{Name: "unknown"}

// Settle returns the events that close an intent whose call was interrupted or failed. old is the address's record,
// if it has one, and read is what the cloud now holds under nativeID, or nil.
func (d *Draft) Settle(schema *model.Schema, old *model.Record, intent *model.Intent, nativeID string, read model.Object) []model.Event {
	address := intent.Record.Address
	var fresh model.Object
	if read != nil {
		if u := d.byAddress[address]; u != nil {
			read, _ = u.detach(read)
		}
		fresh = d.observe(schema, read, d.Vault.OpenAll(intent.Desired), topObserved(intent.Record))
	}
	if intent.Action == model.Create {
		if read == nil {
			return []model.Event{{Abandon: address}}
		}
		made := withObserved(intent.Record, nativeID, d.asCreated(schema.Root(), intent.Desired, fresh))
		if old != nil && (old.NativeID != nativeID || old.Target != made.Target) {
			return []model.Event{{Put: Leftover(old)}, {Put: made}}
		}
		return []model.Event{{Put: made}}
	}
	switch settled := d.settled(schema, old, intent, fresh); settled {
	case nil:
		return []model.Event{{Drop: address}}
	case old:
		return []model.Event{{Abandon: address}}
	default:
		return []model.Event{{Put: settled}}
	}
}

// asCreated returns a late read of a new resource with the values that were sent wherever it contradicts them.
// Somebody may have changed those since, so they have to show as drift and not join the baseline.
func (d *Draft) asCreated(at model.Cursor, desired, fresh model.Object) model.Object {
	visible := diff.Without(at, desired, diff.WriteOnly)
	var contradicted []model.Path
	for _, change := range d.unmet(at, visible, fresh) {
		// What the cloud has only added may be a default, and nobody can have changed a create-only value.
		onlyAdded := change.After == nil || len(change.Removed) > 0 && len(change.Added) == 0
		if !onlyAdded && !at.Along(change.Path, diff.CreateOnly) {
			contradicted = append(contradicted, change.Path)
		}
	}
	return diff.Copy(fresh, visible, contradicted)
}

// unmet returns the changes that would make the values that a read has agree with those that were sent.
func (d *Draft) unmet(at model.Cursor, desired, read model.Object) []model.PropertyChange {
	sent, live := d.comparable(diff.Without(at, desired, diff.WriteOnly), read)
	changes := diff.Compare(at, live, diff.Merge(at, model.Reconcile, diff.Sides{Declared: sent, Actual: live}))
	return slices.DeleteFunc(changes, func(change model.PropertyChange) bool { return change.Before == nil })
}

// settled returns a record as it stands once an update or a delete is accounted for, or nil if its resource is gone.
// Only what the cloud shows to be our own write joins the baseline. Anything else stays drift.
func (d *Draft) settled(schema *model.Schema, old *model.Record, intent *model.Intent, fresh model.Object) *model.Record {
	switch {
	case intent.Action == model.Delete && fresh == nil:
		return nil
	case intent.Action != model.Update || fresh == nil:
		return old
	}
	at, before := schema.Root(), topObserved(intent.Record)
	var landed, unlanded, unprovable []model.Path
	desired, shows := diff.NewIndex(intent.Desired), d.shows(at, intent.Desired, before, fresh)
	for _, path := range intent.Paths {
		sent := desired.Get(path)
		hidden := at.Along(path, diff.WriteOnly)
		if hidden || diff.Hinted(at.At(path), sent, diff.WriteOnly) {
			unprovable = append(unprovable, path)
		}
		if !hidden && shows(path, sent) {
			landed = append(landed, path)
		} else {
			unlanded = append(unlanded, path)
		}
	}
	if len(landed)+len(unprovable) == 0 {
		return old
	}
	was := d.latest(schema, old)
	if intent.Record.Patch == nil {
		was = d.baseline(schema, old)
	}
	settled := withObserved(intent.Record, old.NativeID, diff.Copy(diff.Advance(at, before, fresh, landed), was.observed, unlanded))
	if len(unlanded)+len(unprovable) == 0 {
		return settled
	}
	// A write-only value is now either the old or the new one, so it is forgotten, and the next plan sends or removes it.
	sent := diff.Copy(d.latest(schema, intent.Record).sent, was.sent, unlanded)
	sent = diff.Copy(sent, diff.Without(at, sent, diff.WriteOnly), unprovable)
	for _, path := range unprovable {
		if at.Along(path, diff.WriteOnly) {
			sent = path.Set(sent, unknowable)
		}
	}
	if settled.Patch != nil {
		settled.Patch.Sent = sent
	} else {
		settled.Declared, settled.Bindings, settled.Options, settled.Incomplete = sent, nil, old.Options, old.Incomplete
		settled.Uses = append(settled.Uses[:len(settled.Uses):len(settled.Uses)], old.Uses...)
	}
	return settled
}

// shows returns the test of whether the fresh read holds what an update wrote at a path.
func (d *Draft) shows(at model.Cursor, desired, before, fresh model.Object) func(model.Path, model.Value) bool {
	plainSent, plainLive := d.comparable(diff.Without(at, desired, diff.WriteOnly), fresh)
	was, is, sent, live := diff.NewIndex(before), diff.NewIndex(fresh), diff.NewIndex(plainSent), diff.NewIndex(plainLive)
	return func(path model.Path, written model.Value) bool {
		here := at.At(path)
		if written == nil {
			// What is removed is gone, or back at a default that only differs from what was there.
			return is.Get(path) == nil || !diff.Same(here, was.Get(path), is.Get(path))
		}
		if d.Vault.Keyring == nil && model.Holds[model.Secret](written) {
			return false
		}
		return diff.Satisfies(here, sent.Get(path), live.Get(path))
	}
}
