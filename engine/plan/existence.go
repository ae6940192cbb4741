package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// noteExistence records that the resource itself came or went outside a reconcile, and returns what was decided.
func (d *Draft) noteExistence(u *Unit, kind model.DriftKind, inCode bool) model.Drift {
	move := model.PropertyChange{After: u.actual}
	if kind == model.Vanished {
		move = model.PropertyChange{Before: u.record.Observed}
	}
	drift := d.newDrift(u, kind, move)
	if u.record.HasAbsorbed(kind) {
		drift.Kind = model.StaleCode
	}
	drift.Patched = drift.Kind == model.Appeared
	d.decideDrift(&drift, inCode)
	u.drift = append(u.drift, drift)
	return drift
}

// outlastsMerge reports whether an absorb has to be remembered, because some copy of the code may lack it.
func (d *Draft) outlastsMerge(drift model.Drift) bool {
	return d.Decisions[drift.ID] == model.Absorb && (!drift.InCode || !d.Merged)
}

// absorbsDeletion notes a resource that is gone. It reports whether the record stays to say so.
func (d *Draft) absorbsDeletion(u *Unit) bool {
	r := u.record
	if r == nil || r.Revision == 0 || r.Incomplete || r.Leftover {
		return false
	}
	drift := d.noteExistence(u, model.Vanished, u.Resource == nil && !d.Survey)
	if d.Mode == model.PatchMode || !d.outlastsMerge(drift) {
		return false
	}
	u.outputs = r.Observed
	if !r.Gone() {
		gone := *r
		gone.Address, gone.Patch, gone.Absorbed = u.Address, nil, []model.Absorbed{{Kind: model.Vanished}}
		u.kept = &gone
	}
	return true
}

// decideAppearance notes a resource that a patch made. It reports whether one that is not declared stays.
func (d *Draft) decideAppearance(u *Unit) bool {
	r := u.record
	absorbed := r.HasAbsorbed(model.Appeared)
	remembered := []model.Absorbed{{Kind: model.Appeared}}
	switch {
	case absorbed && (u.Resource != nil || d.Survey):
		if !d.Merged {
			u.absorbed = append(u.absorbed, remembered...)
		}
		return true
	case !absorbed && (r.Revision > 0 || r.Leftover):
		return false
	case !u.read:
		// What a patch made is drift, and only a read brings drift into a plan.
		return !absorbed && !r.Incomplete
	}
	if u.Resource == nil {
		u.drift = nil
	}
	drift := d.noteExistence(u, model.Appeared, u.Resource != nil)
	if !d.outlastsMerge(drift) {
		return false
	}
	u.absorbed = append(u.absorbed, remembered...)
	if u.Resource == nil && !absorbed {
		promoted := *r
		promoted.Declared = diff.Rebase(u.Schema.Root(), u.sincePatch(u.sides.Previous))
		promoted.Observed, promoted.Uses, promoted.Patch = u.actual, r.Patch.Uses, nil
		promoted.Revision, promoted.Absorbed = 1, remembered
		u.kept = &promoted
	}
	return true
}

// disputed returns the baseline of a resource that a patch made before the code declared it. Where the two disagree
// it has the code's value, so that the patch's shows as drift and is not overwritten unasked.
func (u *Unit) disputed(patched layer) layer {
	at := u.Schema.Root()
	both := diff.Merge(at, model.PatchMode, diff.Sides{Declared: patched.sent, Actual: u.declared})
	paths := diff.PathsOf(slices.DeleteFunc(diff.Compare(at, u.declared, both), func(change model.PropertyChange) bool {
		return model.Holds[model.Unknown](change.Before)
	}))
	return layer{diff.Copy(patched.sent, u.declared, paths), diff.Copy(patched.observed, u.declared, paths)}
}

// sincePatch is what has happened to a resource that no code declares, since it was last told something.
func (u *Unit) sincePatch(code model.Object) diff.Move {
	return diff.Move{Code: code, Declared: u.sides.Previous, From: u.sides.Observed, To: u.current}
}

// patchedCode returns the declaration of a resource that only a patch has declared.
func (u *Unit) patchedCode() model.Object {
	return diff.Rebase(u.Schema.Root(), u.sincePatch(model.RewriteIn(u.sides.Previous, model.Secret.AsCode)))
}
