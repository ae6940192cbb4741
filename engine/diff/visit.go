package diff

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// visit calls enter for a value and, wherever enter returns true, for the values inside it, in order. An element of
// a Set has no lasting path, so it gets its present position.
func visit(at model.Cursor, path model.Path, value model.Value, enter func(model.Cursor, model.Path, model.Value) bool) {
	if !enter(at, path, value) || at.IsDocument() {
		return
	}
	switch v := value.(type) {
	case model.Object:
		for _, name := range v.Names() {
			visit(at.Field(name), path.Then(model.Step{Field: name}), v[name], enter)
		}
	case model.List:
		for i, element := range v {
			step := model.Step{Position: i + 1}
			if _, keyed := keyText(at, element); keyed {
				step = entryStep(at, element)
			}
			visit(at.Elements(), path.Then(step), element, enter)
		}
	}
}

// Hinted reports whether match holds for the hint of the value, or of any value inside it.
func Hinted(at model.Cursor, value model.Value, match func(*model.Hint) bool) bool {
	if value == nil {
		return false
	}
	if match(at.Hint) {
		return true
	}
	switch v := value.(type) {
	case model.Object:
		for name, field := range v {
			if Hinted(at.Field(name), field, match) {
				return true
			}
		}
	case model.List:
		return slices.ContainsFunc(v, func(element model.Value) bool { return Hinted(at.Elements(), element, match) })
	}
	return false
}

// Paths returns the outermost paths of a value whose hints match.
func Paths(at model.Cursor, value model.Value, match func(*model.Hint) bool) []model.Path {
	var paths []model.Path
	visit(at, nil, value, func(at model.Cursor, path model.Path, value model.Value) bool {
		if match(at.Hint) {
			paths = append(paths, path)
			return false
		}
		return Hinted(at, value, match)
	})
	return paths
}

// The hints that the engine asks for.
var (
	CreateOnly = func(hint *model.Hint) bool { return hint.CreateOnly }
	MayReplace = func(hint *model.Hint) bool { return hint.MayReplace }
	WriteOnly  = func(hint *model.Hint) bool { return hint.WriteOnly }
	ReadOnly   = func(hint *model.Hint) bool { return hint.ReadOnly }
	Secret     = func(hint *model.Hint) bool { return hint.Secret }
)
