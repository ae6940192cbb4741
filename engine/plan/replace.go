package plan

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// causeToReplace says why an existing, declared unit cannot stay, or returns the zero Cause.
func (d *Draft) causeToReplace(u *Unit) model.Cause {
	if u.relocated {
		return model.Cause{Reason: model.TargetChanged}
	}
	at := u.Schema.Root()
	forced := d.changesAmong(u, diff.CreateOnly)
	for _, used := range u.uses {
		if !used.fresh() {
			continue
		}
		through := referringPaths(diff.Copy(diff.Only(at, u.code, diff.CreateOnly), nil, u.Resource.Options.Ignore), used)
		// Something that is merely being made spreads nothing, except through a value that really changes.
		replaced := used.action == model.Replace
		if !replaced {
			changed := diff.NewPathSet(forced)
			through = slices.DeleteFunc(through, func(path model.Path) bool { return !changed.Overlaps(path) })
		}
		if len(through) > 0 || replaced && slices.Contains(u.parents, used) {
			return model.Cause{Reason: model.DependencyReplaced, Paths: through, Via: used.Address}
		}
	}
	if len(forced) > 0 {
		return model.Cause{Reason: model.CreateOnlyChanged, Paths: forced}
	}
	// A parent whose label changed is deleted and made again under the same key, and takes its children with it.
	for _, address := range u.record.Uses {
		old := d.byRecord[address]
		if old != nil && old.action.Destructive() && len(u.parents) > 0 && livesIn(u, u.desired, old, old.actual) {
			return model.Cause{Reason: model.DependencyReplaced, Via: old.Address}
		}
	}
	return model.Cause{}
}

// changesAmong returns the paths at which the parts with a given hint change. Merging those parts alone keeps a
// change beside them, or a default that the cloud put among them, from counting.
func (d *Draft) changesAmong(u *Unit, match func(*model.Hint) bool) []model.Path {
	if len(u.changes) == 0 {
		return nil
	}
	at := u.Schema.Root()
	only := func(properties model.Object) model.Object { return diff.Only(at, properties, match) }
	s := u.sides
	desired := diff.Merge(at, d.Mode, diff.Sides{
		Declared: only(s.Declared), Previous: only(s.Previous), Observed: only(s.Observed), Actual: only(s.Actual),
	})
	changing, ignored := diff.NewPathSet(diff.PathsOf(u.changes)), diff.NewPathSet(u.Resource.Options.Ignore)
	return slices.DeleteFunc(diff.PathsOf(diff.Compare(at, only(u.current), desired)), func(path model.Path) bool {
		return !changing.Overlaps(path) || ignored.Covers(path)
	})
}

// referringPaths returns the top-level properties that refer to a unit.
func referringPaths(code model.Object, used *Unit) []model.Path {
	var paths []model.Path
	for _, name := range code.Names() {
		if refersTo(code[name], used) {
			paths = append(paths, model.PathTo(name))
		}
	}
	return paths
}

// spreadCreateFirst makes the replaced dependencies of a create-first replacement create-first too. Otherwise they
// would have to go before the old resource that still stands on them.
func (d *Draft) spreadCreateFirst() {
	for _, u := range slices.Backward(d.order) {
		for _, used := range u.uses {
			if u.createFirst && used.action == model.Replace {
				used.createFirst = true
			}
		}
	}
}
