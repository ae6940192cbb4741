package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// absorb takes a declared unit's absorbed drift into its code and its baseline. Its outputs already hold the
// resource with that drift and no other.
func (d *Draft) absorb(u *Unit, top layer) {
	at := u.Schema.Root()
	var absorbed, unwritten, patched, chosen []model.Path
	code, sent := diff.NewIndex(u.declared), diff.NewIndex(top.sent)
	for _, drift := range u.drift {
		if drift.Decision != model.Absorb {
			continue
		}
		absorbed = append(absorbed, drift.Path)
		if !drift.InCode {
			unwritten = append(unwritten, drift.Path)
		} else if drift.Patched && diff.Same(at.At(drift.Path), code.Get(drift.Path), sent.Get(drift.Path)) {
			patched = append(patched, drift.Path)
		}
		if d.Decisions[drift.ID] == model.Absorb {
			chosen = append(chosen, drift.Path)
		}
	}
	if len(unwritten) > 0 {
		from := diff.Copy(u.outputs, u.sides.Observed, unwritten)
		d.recode(u, diff.Rebase(at, diff.Move{Code: u.code, Declared: u.declared, From: from, To: u.outputs}))
	}
	// The cloud has answered what the patch declared, however it respelled it.
	u.sides.Previous = diff.Copy(u.sides.Previous, u.declared, patched)
	u.sides.Observed = diff.Copy(u.sides.Observed, u.current, absorbed)

	u.remember(diff.Compare(at, u.written, u.code))
	if len(chosen) > 0 && !d.Merged {
		// This copy of the code has the value, and other copies may not.
		touched := diff.NewPathSet(chosen)
		u.remember(slices.DeleteFunc(diff.Compare(at, u.record.Declared, u.written), func(change model.PropertyChange) bool {
			return !touched.Overlaps(change.Path)
		}))
	}
}

// recode gives a unit other code than was written for it.
func (d *Draft) recode(u *Unit, code model.Object) {
	u.code = code
	d.declare(u)
	u.sides.Declared = u.declared
}

func (u *Unit) remember(edits []model.PropertyChange) {
	for _, edit := range edits {
		u.absorbed = append(u.absorbed, model.Absorbed{Kind: model.Changed, Path: edit.Path, Stale: edit.Before})
	}
}

// findStaleCode asks again about each absorbed value that the code would undo.
func (d *Draft) findStaleCode(u *Unit) {
	if len(u.record.Absorbed) == 0 {
		return
	}
	at := u.Schema.Root()
	written, recorded := diff.NewIndex(u.written), diff.NewIndex(u.record.Declared)
	declared, live := diff.NewIndex(u.declared), diff.NewIndex(u.current)
	moved := diff.NewPathSet(driftPaths(u.drift))
	var again []model.Path
	for _, past := range u.record.Absorbed {
		here, code := at.At(past.Path), written.Get(past.Path)
		switch {
		case past.Kind != model.Changed:
		case diff.Same(here, code, recorded.Get(past.Path)):
			if !d.Merged {
				u.absorbed = append(u.absorbed, past)
			}
		case diff.Same(here, code, past.Stale) && !moved.Overlaps(past.Path):
			drift := d.newDrift(u, model.StaleCode, model.PropertyChange{Path: past.Path, Before: declared.Get(past.Path), After: live.Get(past.Path)})
			d.decideDrift(&drift, false)
			if drift.Decision != model.Revert {
				u.absorbed = append(u.absorbed, past)
			}
			if drift.Decision == model.Absorb {
				again = append(again, past.Path)
			}
			// An unread stack shows no drift. The change that its code asks for gets it read.
			if u.read {
				u.drift = append(u.drift, drift)
			}
		}
	}
	if len(again) > 0 {
		d.recode(u, diff.Copy(u.code, u.recordedCode(), again))
	}
}

// recordedCode returns the recorded declaration, with values for the references that the code no longer has.
func (u *Unit) recordedCode() model.Object {
	return model.RewriteIn(u.record.Declared, func(reference model.Reference) model.Value {
		if !slices.ContainsFunc(u.uses, func(used *Unit) bool { return used.Address == reference.Address }) {
			for _, binding := range u.record.Bindings {
				if binding.Of == model.Value(reference) {
					return binding.Value
				}
			}
		}
		return reference
	})
}

func driftPaths(drift []model.Drift) []model.Path {
	paths := make([]model.Path, len(drift))
	for i, d := range drift {
		paths[i] = d.Path
	}
	return paths
}

// Absorptions returns the edits that a stack's code lacks for its absorbed drift.
func (p *Plan) Absorptions(stack string) []model.Absorption {
	var absorptions []model.Absorption
	for _, u := range p.byStack[stack] {
		a := model.Absorption{Address: u.Address, Schema: u.Schema, Before: u.written, After: u.code}
		edited := diff.NewPathSet(diff.PathsOf(diff.Compare(u.Schema.Root(), u.written, u.code)))
		for _, drift := range u.drift {
			switch {
			case drift.Decision != model.Absorb || drift.InCode:
			case len(drift.Path) == 0 && u.Resource != nil:
				a.Drift, a.After = append(a.Drift, drift), nil
			case len(drift.Path) == 0:
				a.Drift, a.After = append(a.Drift, drift), u.patchedCode()
				a.Target, a.Protect = u.Stored.Target, u.Stored.Options.Protect
			case edited.Overlaps(drift.Path):
				a.Drift = append(a.Drift, drift)
			case model.Holds[model.Secret](drift.Live):
				a.Secret = append(a.Secret, drift)
			}
		}
		if len(a.Drift)+len(a.Secret) == 0 {
			continue
		}
		if u.Resource != nil {
			// Its faults were reported when the unit was decided.
			_, a.Bindings, _ = p.resolve(u, u.written, new(expansion))
		}
		absorptions = append(absorptions, a)
	}
	return absorptions
}
