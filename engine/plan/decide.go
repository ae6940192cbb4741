package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// decide reaches a unit's verdict. The units that it uses have theirs already.
func (d *Draft) decide(u *Unit, live Live, read bool) {
	u.verdict = verdict{record: u.Stored, read: read}
	if !u.managed {
		base := d.baseline(u.Schema, u.Stored)
		u.declared, u.outputs = base.sent, base.observed
		return
	}
	if u.Resource != nil {
		d.declare(u)
	}
	if live.Properties != nil {
		u.actual = d.observeUnit(u, live.Properties)
	}
	if u.intent != nil && u.record != nil && read {
		u.record = d.settled(u.Schema, u.record, u.intent, u.actual)
	}
	exists := u.record != nil && (!read || u.actual != nil)
	switch {
	case exists:
		d.assess(u)
		d.decideExisting(u)
	case u.Resource == nil:
		u.forget = true
		d.noteVanished(u)
	case u.Stored == nil && u.Resource.Adopt != "" && !u.outlivedAdoption():
		d.decideAdoption(u)
	default:
		d.noteVanished(u)
		u.action = model.Create
	}
	if u.fresh() {
		u.outputs = nil
	}
	if u.fresh() || u.action == model.Update {
		d.preview(u)
	}
}

func (d *Draft) declare(u *Unit) {
	var err error
	if u.declared, u.bindings, err = d.resolve(u); err != nil {
		d.refuse(u, "", "%v", err)
	}
	// A value that is taken from a fresh read has to reach that unit's record, or the next run would take it back.
	for _, binding := range u.bindings {
		if reference, ok := binding.Of.(model.Reference); ok {
			used := d.byAddress[reference.Address]
			used.rerecord = used.rerecord || d.Mode == model.Reconcile && used.moved(reference.Property, binding.Value)
		}
	}
}

func (d *Draft) noteVanished(u *Unit) {
	if r := u.record; r != nil && r.Revision > 0 && !r.Incomplete && !r.Leftover {
		d.noteExistence(u, model.Vanished, u.Resource == nil)
	}
}

func (d *Draft) decideExisting(u *Unit) {
	patchMade := u.record.Revision == 0 && !u.record.Leftover && d.Mode == model.Reconcile
	if patchMade && u.read {
		if u.Resource == nil {
			u.drift = nil
		}
		d.noteExistence(u, model.Appeared, u.Resource != nil)
	}
	if u.Resource == nil {
		// What a patch made is drift, and only a read brings drift into a plan.
		if u.read || !patchMade || u.record.Incomplete {
			u.action, u.cause = model.Delete, model.Cause{Reason: d.reasonToDelete(u)}
		}
		return
	}
	if u.outputs == nil {
		u.outputs = u.current
	}
	u.desired = d.merged(u, u.sides)
	u.changes = diff.Compare(u.Schema.Root(), u.current, u.desired)
	if u.cause = d.causeToReplace(u); u.cause.Reason != "" {
		u.action, u.createFirst = model.Replace, u.Resource.Options.CreateBeforeDestroy
	} else if len(u.changes) > 0 {
		u.action = model.Update
	}
	u.rerecord = d.Mode == model.Reconcile && (len(u.drift) > 0 && !u.undecided() || u.outdated())
}

func (d *Draft) reasonToDelete(u *Unit) model.Reason {
	switch {
	case u.record.Leftover:
		return model.Leftover
	case d.Destroy:
		return model.Destroyed
	}
	return model.Undeclared
}

// outdated reports whether the record no longer says what the code does.
func (u *Unit) outdated() bool {
	r := u.record
	sameBinding := func(a, b model.Binding) bool { return a.Of == b.Of && model.Equal(a.Value, b.Value) }
	return r != u.Stored || r.Incomplete || r.Revision == 0 || r.Target != u.targetLabel() ||
		!model.Equal(r.Declared, u.code) || !slices.EqualFunc(r.Bindings, u.bindings, sameBinding) ||
		!sameOptions(r.Options, u.Resource.Options) ||
		!slices.EqualFunc(r.Uses, u.uses, func(address model.Address, used *Unit) bool { return address == used.Address }) ||
		u.read && r.Patch != nil && !u.undecided()
}

func sameOptions(a, b model.Options) bool {
	return a.Protect == b.Protect && a.CreateBeforeDestroy == b.CreateBeforeDestroy &&
		slices.Equal(a.DependsOn, b.DependsOn) && model.Equal(pathTexts(a.Ignore), pathTexts(b.Ignore))
}

func pathTexts(paths []model.Path) model.List {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.String()
	}
	slices.Sort(texts)
	list := model.List{}
	for _, text := range slices.Compact(texts) {
		list = append(list, model.String(text))
	}
	return list
}

func (d *Draft) preview(u *Unit) {
	properties := u.declared
	if u.action == model.Update {
		properties = u.desired
	}
	var err error
	if u.preview, err = d.Catalog.Preview(u.Address.Type, properties); err != nil {
		d.refuse(u, "", "%v", err)
	}
}
