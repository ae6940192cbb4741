package plan

import (
	"strconv"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// driftIDLength is short enough to type, and long enough that two ids in one plan are all but sure to differ.
const driftIDLength = 10

// findDrift compares the live resource with its baseline and decides what it can. Afterwards the unit's sides hold
// the resource as those decisions leave it, and its outputs hold it with no undecided change.
func (d *Draft) findDrift(u *Unit, top layer) {
	at := u.Schema.Root()
	observed := u.sides.Observed
	moves := diff.Compare(at, observed, u.current)
	if len(moves) == 0 {
		return
	}
	unpatched := diff.NewPathSet(diff.PathsOf(diff.Compare(at, top.view(at), u.current)))
	inCode := d.codeMatches(u, top)
	for _, move := range moves {
		drift := d.newDrift(u, model.Changed, move)
		drift.Patched = u.record.Patch != nil && !unpatched.Overlaps(move.Path)
		d.decideDrift(&drift, inCode(drift))
		u.drift = append(u.drift, drift)
	}
	if d.Mode == model.PatchMode {
		return
	}
	is := func(decision model.Decision) func(int) bool {
		return func(i int) bool { return u.drift[i].Decision == decision }
	}
	u.outputs = diff.Undo(observed, u.current, moves, func(i int) bool { return !is(model.Absorb)(i) })
	u.sides.Actual = diff.Undo(observed, u.current, moves, is(model.Revert))
	if u.Resource != nil {
		d.absorb(u, top)
	}
}

// codeMatches returns the test for drift that the code has already taken in.
func (d *Draft) codeMatches(u *Unit, top layer) func(model.Drift) bool {
	if u.Resource == nil {
		return func(model.Drift) bool { return false }
	}
	at := u.Schema.Root()
	planned := diff.NewPathSet(diff.PathsOf(diff.Compare(at, u.current, d.merged(u, u.sides))))
	edited := diff.NewPathSet(diff.PathsOf(diff.Compare(at, u.sides.Previous, u.declared)))
	code, previous, sent := diff.NewIndex(u.declared), diff.NewIndex(u.sides.Previous), diff.NewIndex(top.sent)
	return func(drift model.Drift) bool {
		if planned.Overlaps(drift.Path) && !drift.Patched {
			return false
		}
		here, declared := at.At(drift.Path), code.Get(drift.Path)
		// A patch only adds, so the code that it came from may still have something to remove.
		if drift.Patched && declared != nil && (diff.Same(here, declared, sent.Get(drift.Path)) ||
			edited.Overlaps(drift.Path) && diff.HasAdditions(here, declared, drift.Recorded, drift.Live)) {
			return true
		}
		// Fields beyond the declared ones pass for defaults, except that a hard reconcile takes no such chance.
		exact := diff.Same(here, declared, drift.Live)
		// A field that the code never mentions is not absorbed by an edit to the object around it.
		spokenOf := declared != nil || previous.Get(drift.Path) != nil
		takenIn := edited.Overlaps(drift.Path) && spokenOf && (exact || !d.Force)
		return !planned.Overlaps(drift.Path) && (takenIn || exact && declared != nil)
	}
}

func (d *Draft) decideDrift(drift *model.Drift, inCode bool) {
	switch {
	case inCode:
		drift.Decision, drift.InCode = model.Absorb, true
	case d.Decisions[drift.ID] != "":
		drift.Decision = d.Decisions[drift.ID]
	case d.Force:
		drift.Decision = model.Revert
	}
}

func (d *Draft) newDrift(u *Unit, kind model.DriftKind, move model.PropertyChange) model.Drift {
	at := u.Schema.Root().At(move.Path)
	live := diff.Fingerprint(at, move.After)
	// Digests count only where nothing else tells the values apart, so that a run with no keeper arrives at the
	// same id for all the drift that it can see.
	if live == diff.Fingerprint(at, move.Before) {
		live = diff.Fingerprint(at, model.Rewrite(move.After, func(s model.Secret) model.Value { return model.String(s.Digest) }))
	}
	id := diff.Hash(ownAddress(u.record).String(), move.Path.String(), strconv.FormatUint(u.record.Revision, 10), live)
	return model.Drift{
		ID: id[:driftIDLength], Address: u.Address, Kind: kind, Path: move.Path, Recorded: move.Before, Live: move.After,
	}
}

func (u *Unit) undecided() bool {
	for _, drift := range u.drift {
		if drift.Decision == "" {
			return true
		}
	}
	return false
}
