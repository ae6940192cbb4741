package diff

import (
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// entries is an EntitySet, by key.
type entries struct {
	keys  []string
	byKey map[string]model.Value
}

// entriesOf indexes an EntitySet. It fails for a list whose keys are missing, not yet known or repeated, and such a
// list is handled as a Set. An absent list has no entries.
func entriesOf(at model.Cursor, value model.Value) (entries, bool) {
	list, isList := value.(model.List)
	if at.Collection != model.EntitySet || !isList && value != nil {
		return entries{}, false
	}
	indexed := entries{keys: make([]string, len(list)), byKey: make(map[string]model.Value, len(list))}
	for i, element := range list {
		key, ok := keyText(at, element)
		if !ok || indexed.byKey[key] != nil {
			return entries{}, false
		}
		indexed.keys[i], indexed.byKey[key] = key, element
	}
	return indexed, true
}

func keyText(at model.Cursor, element model.Value) (string, bool) {
	entry, _ := element.(model.Object)
	var text strings.Builder
	for _, name := range at.IndexFields {
		if entry[name] == nil {
			continue
		}
		if !model.IsPlain(entry[name]) {
			return "", false
		}
		text.WriteString(delimited(name) + canonical(at.Elements().Field(name), entry[name]))
	}
	return text.String(), text.Len() > 0
}

// entryStep returns the step that leads to an entry.
func entryStep(at model.Cursor, element model.Value) model.Step {
	entry, _ := element.(model.Object)
	key := model.Object{}
	for _, name := range at.IndexFields {
		if entry[name] != nil {
			key[name] = entry[name]
		}
	}
	return model.Step{Key: key}
}

// KeyFault is an entry of an EntitySet that cannot be told from the others.
type KeyFault struct {
	Path model.Path
	// Repeated is set for a key that two entries have. Otherwise the entry's key is missing or secret.
	Repeated bool
}

// KeyFaults checks the keys of every EntitySet in a declared value.
func KeyFaults(at model.Cursor, value model.Value) []KeyFault {
	var faults []KeyFault
	visit(at, nil, value, func(at model.Cursor, path model.Path, value model.Value) bool {
		list, isList := value.(model.List)
		if !isList || at.Collection != model.EntitySet {
			return true
		}
		seen := make(map[string]bool, len(list))
		for i, element := range list {
			step := entryStep(at, element)
			key, known := keyText(at, element)
			switch {
			case known && seen[key]:
				faults = append(faults, KeyFault{Path: path.Then(step), Repeated: true})
			case !known && element != (model.Unknown{}) && !model.Holds[model.Unknown](step.Key):
				faults = append(faults, KeyFault{Path: path.Then(model.Step{Position: i + 1})})
			}
			seen[key] = true
		}
		return true
	})
	return faults
}
