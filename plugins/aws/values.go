package aws

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// traits are the hints that hold for a value because of its own property or of one above it.
type traits struct{ readOnly, createOnly, writeOnly bool }

func (t traits) with(hint *model.Hint) traits {
	return traits{t.readOnly || hint.ReadOnly, t.createOnly || hint.CreateOnly, t.writeOnly || hint.WriteOnly}
}

func isReadOnly(t traits) bool   { return t.readOnly }
func isWriteOnly(t traits) bool  { return t.writeOnly }
func isCreateOnly(t traits) bool { return t.createOnly }

// isUnsendable holds for what not even a value that is sent whole may contain. A create-only value that reads show
// has to stay in it, since leaving it out would change it.
func isUnsendable(t traits) bool { return t.readOnly || t.createOnly && t.writeOnly }

// without returns a copy of the value less the parts that match. An object that loses all it had goes too.
func without(at model.Cursor, value model.Value, match func(traits) bool) model.Value {
	return withoutBelow(at, traits{}, value, match, true)
}

func withoutBelow(at model.Cursor, above traits, value model.Value, match func(traits) bool, keepEmptied bool) model.Value {
	here := above.with(at.Hint)
	if match(here) {
		return nil
	}
	switch v := value.(type) {
	case model.Object:
		kept := make(model.Object, len(v))
		for name, field := range v {
			if part := withoutBelow(at.Field(name), here, field, match, false); part != nil {
				kept[name] = part
			}
		}
		if len(kept) == 0 && len(v) > 0 && !keepEmptied {
			return nil
		}
		return kept
	case model.List:
		if match(here.with(at.Elements().Hint)) {
			return nil
		}
		kept := make(model.List, len(v))
		for i, element := range v {
			kept[i] = withoutBelow(at.Elements(), here, element, match, true)
		}
		return kept
	}
	return value
}

// has reports whether any part of the value matches.
func has(at model.Cursor, value model.Value, match func(traits) bool) bool {
	return !model.Equal(value, without(at, value, match))
}

// showSame reports whether two values differ in nothing that a user sets and a read shows.
func showSame(at model.Cursor, a, b model.Value) bool {
	hidden := func(t traits) bool { return t.readOnly || t.writeOnly }
	return spelling(at, without(at, a, hidden), false) == spelling(at, without(at, b, hidden), false)
}

// spelling returns one text for values that differ only in the order of lists whose order means nothing.
func spelling(at model.Cursor, value model.Value, ordered bool) string {
	ordered = ordered || at.Format == model.FormatJSON
	var parts []string
	switch v := value.(type) {
	case model.Object:
		for _, name := range v.Names() {
			parts = append(parts, strconv.Quote(name)+":"+spelling(at.Field(name), v[name], ordered))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case model.List:
		for _, element := range v {
			parts = append(parts, spelling(at.Elements(), element, ordered))
		}
		if !ordered && at.Collection != model.Array {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return model.Display(value)
}
