package templates

import "github.com/trueup-iac/trueup/engine/model"

// Cascade is a deletion or a replacement that has a cause of its own, with all that is replaced because of it.
type Cascade struct {
	Root *model.Change
	// Dependents holds direct and indirect ones, each after the resource that takes it down.
	Dependents []*model.Change
}

// Cascades groups the destructive changes, so that each is there exactly once. Deletions come first.
func Cascades(changes []*model.Change) []Cascade {
	var deleted []Cascade
	var replaced []*model.Change
	for _, change := range changes {
		switch change.Action {
		case model.Delete:
			deleted = append(deleted, Cascade{Root: change})
		case model.Replace:
			replaced = append(replaced, change)
		}
	}
	return append(deleted, replacements(replaced)...)
}

func replacements(replaced []*model.Change) []Cascade {
	takenBy := takers(replaced)
	takes := map[*model.Change][]*model.Change{}
	for _, change := range replaced {
		takes[takenBy[change]] = append(takes[takenBy[change]], change)
	}
	var cascades []Cascade
	placed := map[*model.Change]bool{}
	// Those that nothing takes are the roots. Going on through the rest leaves none out, even of a cycle.
	for _, root := range append(takes[nil], replaced...) {
		if placed[root] {
			continue
		}
		placed[root] = true
		members := []*model.Change{root}
		for i := 0; i < len(members); i++ {
			for _, dependent := range takes[members[i]] {
				if !placed[dependent] {
					placed[dependent] = true
					members = append(members, dependent)
				}
			}
		}
		cascades = append(cascades, Cascade{Root: root, Dependents: members[1:]})
	}
	return cascades
}

// takers maps each replacement that only follows from another to that other one.
func takers(replaced []*model.Change) map[*model.Change]*model.Change {
	at := byAddress(replaced)
	takenBy := map[*model.Change]*model.Change{}
	for _, change := range replaced {
		if change.Cause.Reason == model.DependencyReplaced {
			takenBy[change] = at[change.Cause.Via]
		}
	}
	return takenBy
}

func byAddress(changes []*model.Change) map[model.Address]*model.Change {
	at := make(map[model.Address]*model.Change, len(changes))
	for _, change := range changes {
		at[change.Address] = change
	}
	return at
}
