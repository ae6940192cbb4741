package engine

import (
	"cmp"
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

func (b books) describeAll(run *model.PastRun, touches []*touch) *model.PastRun {
	run.Changes = []*model.PastChange{}
	for _, t := range touches {
		if change := b.describe(t); change != nil {
			run.Changes = append(run.Changes, change)
		}
	}
	slices.SortFunc(run.Changes, func(a, b *model.PastChange) int { return a.Address.Compare(b.Address) })
	return run
}

// deed is a touch, folded.
type deed struct {
	after *model.Record
	// calls holds the intents that ended in a result, by action, and open the one that has not ended.
	calls   map[model.Action]*model.Intent
	open    *model.Intent
	written bool
}

func (t *touch) fold() deed {
	d := deed{after: t.before, calls: map[model.Action]*model.Intent{}, open: t.inherited}
	for _, event := range t.events {
		if event.Put != nil || !event.Drop.IsZero() {
			d.after, d.written = event.Put, true
			if d.open != nil && !d.open.Unknown && t.run.Mode != model.ForgetMode {
				d.calls[d.open.Action] = d.open
			}
		}
		d.open = event.Intend
	}
	return d
}

// describe returns nil if the run left the resource as it was.
func (b books) describe(t *touch) *model.PastChange {
	d, before := t.fold(), t.before
	if before == nil && d.calls[model.Create] == nil && !t.movedIn().IsZero() {
		t.from, before = t.movedIn(), t.events[0].Put
	}
	change := &model.PastChange{Change: model.Change{Address: t.address, From: t.from}, Unsettled: d.open != nil}
	if !d.written {
		if d.open == nil {
			return nil
		}
		change.Action, change.NativeID, change.Target = d.open.Action, d.open.Record.NativeID, d.open.Record.Target
		return change
	}
	if known := cmp.Or(d.after, before); known != nil {
		if known.Leftover && d.after != nil || known.Leftover && before == nil {
			return nil
		}
		change.NativeID, change.Target = known.NativeID, known.Target
	}
	if change.Action = d.action(before); change.Action == model.Forget {
		return change
	}
	at, was, is := b.values(t, before, d.after)
	change.Properties = diff.Compare(at, was, is)
	if before != nil && d.after != nil {
		change.Options = optionChanges(before, d.after)
	}
	if update := d.calls[model.Update]; update != nil {
		moved := diff.NewPathSet(diff.PathsOf(change.Properties))
		change.Restored = slices.DeleteFunc(slices.Clone(update.Paths), moved.Overlaps)
	}
	switch {
	case change.Action != "":
	case len(change.Properties) > 0 || before.Patch != nil && d.after.Patch == nil:
		change.Action = model.Absorbing
	case !t.from.IsZero():
		change.Action = model.Rename
	case len(change.Options) > 0:
		change.Action = model.Update
	default:
		return nil
	}
	return change
}

// action is empty if the run only wrote a new record in place of an old one.
func (d deed) action(before *model.Record) model.Action {
	switch created := d.calls[model.Create] != nil; {
	case created && before != nil && (d.calls[model.Delete] != nil || d.after != nil && d.after.Options.CreateBeforeDestroy):
		return model.Replace
	case created:
		return model.Create
	case d.after == nil && d.calls[model.Delete] != nil:
		return model.Delete
	case d.after == nil:
		return model.Forget
	case d.calls[model.Update] != nil:
		return model.Update
	case before == nil:
		return model.Adopt
	}
	return ""
}

// values returns what two records say of a resource, with all masked that either, or a newer one, holds secret.
func (b books) values(t *touch, before, after *model.Record) (at model.Cursor, was, is model.Object) {
	stack := b.all[t.address.Stack]
	at = cmp.Or(stack.Schemas[t.address.Type], &model.Schema{}).Root()
	was, is = heldBy(at, before), heldBy(at, after)
	guides := []model.Object{was, is, heldBy(at, t.secretive), heldBy(at, stack.Records[t.address])}
	// The digest only tells the two sides apart, and is never shown.
	conceal := func(value model.Value) model.Value { return model.Secret{Digest: diff.Hash(model.Display(value))} }
	return at, diff.Mask(at, was, conceal, guides...), diff.Mask(at, is, conceal, guides...)
}

// heldBy returns what the cloud last showed, with the write-only values that were sent.
func heldBy(at model.Cursor, record *model.Record) model.Object {
	switch {
	case record == nil || record.Gone():
		return nil
	case record.Patch != nil:
		return diff.WithWriteOnly(at, record.Patch.Observed, record.Patch.Sent)
	}
	bound := map[model.Value]model.Value{}
	for _, binding := range record.Bindings {
		bound[binding.Of] = binding.Value
	}
	valueOf := func(expression model.Value) model.Value {
		if value := bound[expression]; value != nil {
			return value
		}
		return expression
	}
	sent := model.RewriteIn(record.Declared, func(reference model.Reference) model.Value { return valueOf(reference) })
	sent = model.RewriteIn(sent, func(name model.SecretName) model.Value { return valueOf(name) })
	return diff.WithWriteOnly(at, record.Observed, sent)
}

func optionChanges(before, after *model.Record) []model.PropertyChange {
	options := func(record *model.Record) model.Object {
		ignored := model.List{}
		for _, path := range record.Options.Ignore {
			ignored = append(ignored, model.String(path.String()))
		}
		return model.Object{"protect": model.Bool(record.Options.Protect), "ignore": ignored, "target": model.String(record.Target)}
	}
	return diff.Compare(new(model.Schema).Root(), options(before), options(after))
}
