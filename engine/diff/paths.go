package diff

import (
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// PathSet answers overlap questions in time that does not grow with the number of paths.
type PathSet struct {
	members map[string]bool
	// above holds every path that has a member within it.
	above map[string]bool
}

// NewPathSet returns the set of the given paths.
func NewPathSet(paths []model.Path) PathSet {
	if len(paths) == 0 {
		return PathSet{}
	}
	set := PathSet{members: map[string]bool{}, above: map[string]bool{}}
	for _, path := range paths {
		set.members[path.String()] = true
		for length := range len(path) + 1 {
			set.above[path[:length].String()] = true
		}
	}
	return set
}

// Covers reports whether the path lies within a member.
func (s PathSet) Covers(path model.Path) bool {
	for length := 0; length <= len(path) && s.members != nil; length++ {
		if s.members[path[:length].String()] {
			return true
		}
	}
	return false
}

// Overlaps reports whether the path lies within a member, or a member within it.
func (s PathSet) Overlaps(path model.Path) bool {
	return s.members != nil && (s.above[path.String()] || s.Covers(path))
}

// PathsOf returns the path of each change.
func PathsOf(changes []model.PropertyChange) []model.Path {
	paths := make([]model.Path, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Copy returns into with the values that from has at the paths. A collection that this empties is left as from has
// it, so that taking back the only entry does not turn an absent collection into an empty one.
func Copy(into, from model.Object, paths []model.Path) model.Object {
	for _, path := range paths {
		into = path.Set(into, path.Get(from))
		for outer := path[:len(path)-1]; len(outer) > 0 && isEmpty(outer.Get(into)) && outer.Get(from) == nil; {
			into, outer = outer.Set(into, nil), outer[:len(outer)-1]
		}
	}
	return into
}

// Undo returns after with some of the changes from before to after taken back. A property whose changes are all
// taken back is restored in one move, which keeps undoing a large collection linear.
func Undo(before, after model.Object, changes []model.PropertyChange, undo func(i int) bool) model.Object {
	undone, kept := map[string][]model.Path{}, map[string]bool{}
	for i, change := range changes {
		if property := change.Path[0].Field; undo(i) {
			undone[property] = append(undone[property], change.Path)
		} else {
			kept[property] = true
		}
	}
	for property, paths := range undone {
		if kept[property] {
			after = Copy(after, before, paths)
		} else {
			after = after.With(property, before[property])
		}
	}
	return after
}

func isEmpty(value model.Value) bool {
	switch v := value.(type) {
	case model.Object:
		return len(v) == 0
	case model.List:
		return len(v) == 0
	}
	return false
}

func sortByPath(changes []model.PropertyChange) {
	type named struct {
		path   string
		change model.PropertyChange
	}
	sorted := make([]named, len(changes))
	for i, change := range changes {
		sorted[i] = named{change.Path.String(), change}
	}
	slices.SortFunc(sorted, func(a, b named) int { return strings.Compare(a.path, b.path) })
	for i := range sorted {
		changes[i] = sorted[i].change
	}
}
