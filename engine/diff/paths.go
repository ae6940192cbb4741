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
