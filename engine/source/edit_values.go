package source

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// bindings holds the values of the references that are no secret.
type bindings map[model.Reference]model.Value

func newBindings(all []model.Binding) bindings {
	known := bindings{}
	for _, binding := range all {
		if reference, ok := binding.Of.(model.Reference); ok && model.IsPlain(binding.Value) {
			known[reference] = binding.Value
		}
	}
	return known
}

// bind puts values in the place of the references that have one.
func (b bindings) bind(value model.Value) model.Value {
	return model.Rewrite(model.Rewrite(value, func(reference model.Reference) model.Value {
		if b[reference] != nil {
			return b[reference]
		}
		return reference
	}), joinTemplate)
}

func joinTemplate(parts model.Template) model.Value {
	var joined strings.Builder
	for _, part := range parts {
		encoded, _ := part.(model.Encoded)
		text, ok := model.ScalarText(part)
		if inner, known := model.ScalarText(encoded.Of); known && encoded.Encoding == model.JSONEscape {
			quoted, err := model.PlainJSON(model.String(inner))
			text, ok = strings.TrimSuffix(strings.TrimPrefix(string(quoted), `"`), `"`), err == nil
		}
		if !ok {
			return parts
		}
		joined.WriteString(text)
	}
	return model.String(joined.String())
}

// hole marks the place of an expression while the JSON text around it is parsed.
const hole = "\uFDD0"

// openDocument returns the object that JSON text was rendered from, or else the value.
func openDocument(value model.Value) model.Value {
	parts, ok := value.(model.Template)
	if !ok {
		parts = model.Template{value}
	}
	var text strings.Builder
	expressions := map[string]model.Value{}
	for i, part := range parts {
		switch p := part.(type) {
		case model.String:
			text.WriteString(string(p))
		case model.Encoded:
			text.WriteString(hole + strconv.Itoa(i) + hole)
			if expressions[strconv.Itoa(i)] = p.Of; p.Encoding != model.JSONEscape {
				return value
			}
		default:
			return value
		}
	}
	parsed, _ := model.ParseJSON([]byte(text.String())) // Text that is no JSON stays text.
	if _, isObject := parsed.(model.Object); !isObject {
		return value
	}
	if len(expressions) == 0 {
		return parsed
	}
	return model.Rewrite(parsed, func(text model.String) model.Value { return fillHoles(text, expressions) })
}

func fillHoles(text model.String, expressions map[string]model.Value) model.Value {
	var filled model.Template
	for i, piece := range strings.Split(string(text), hole) {
		if i%2 == 1 {
			filled = append(filled, expressions[piece])
		} else if piece != "" || text == "" {
			filled = append(filled, model.String(piece))
		}
	}
	if len(filled) == 1 {
		return filled[0]
	}
	return filled
}

// openDocuments returns both versions of a document as objects. The new one gets back the references of the old one
// whose values it still has.
func (b bindings) openDocuments(before, after model.Value) (old, updated model.Value) {
	old = openDocument(before)
	expressions := map[model.String]model.Value{}
	note := func(expression model.Value) {
		if text, ok := b.bind(expression).(model.String); ok {
			expressions[text] = expression
		}
	}
	outsideText := model.Rewrite(old, func(t model.Template) model.Value {
		note(t)
		return model.Null{}
	})
	model.Walk(outsideText, func(leaf model.Value) {
		if _, isReference := leaf.(model.Reference); isReference {
			note(leaf)
		}
	})
	if _, isText := after.(model.String); !isText {
		return old, openDocument(after)
	}
	return old, model.Rewrite(openDocument(after), func(text model.String) model.Value {
		if expressions[text] != nil {
			return expressions[text]
		}
		return text
	})
}

// changedNames returns the names whose values differ, in order.
func changedNames(at model.Cursor, before, after model.Object) []string {
	both := model.Object{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	return slices.DeleteFunc(both.Names(), func(name string) bool { return isUnchanged(at.Field(name), before[name], after[name]) })
}

// isUnchanged compares exactly where there are no hints, since the lists of a document keep their order.
func isUnchanged(at model.Cursor, before, after model.Value) bool {
	return model.Equal(before, after) || at.Name != "" && diff.Same(at, before, after)
}

// listStep is one edit to a list. It changes the element at index, removes it if value is nil, or inserts before it.
type listStep struct {
	index  int
	value  model.Value
	insert bool
}

// listSteps returns the fewest edits that turn one list into another.
func listSteps(at model.Cursor, before, after model.List) []listStep {
	keyed := at.Collection == model.EntitySet
	identity := func(element model.Value) string {
		if keyed {
			element = keyOf(at, element)
		}
		return diff.Fingerprint(at.Elements(), element)
	}
	var steps []listStep
	b, a := 0, 0
	last := lcs.Diff{Start: len(before), End: len(before), ReplStart: len(after), ReplEnd: len(after)}
	for _, hunk := range append(lcs.DiffLines(each(before, identity), each(after, identity)), last) {
		for ; b < hunk.Start || !keyed && b < hunk.End && a < hunk.ReplEnd; b, a = b+1, a+1 {
			if !model.Equal(before[b], after[a]) {
				steps = append(steps, listStep{index: b, value: after[a]})
			}
		}
		for ; b < hunk.End; b++ {
			steps = append(steps, listStep{index: b})
		}
		for ; a < hunk.ReplEnd; a++ {
			steps = append(steps, listStep{index: b, value: after[a], insert: true})
		}
	}
	return steps
}

func keyOf(at model.Cursor, element model.Value) model.Object {
	entry, _ := element.(model.Object)
	key := model.Object{}
	for _, name := range at.IndexFields {
		key = key.With(name, entry[name])
	}
	return key
}

// both returns two values as a T, if each is one.
func both[T model.Value](a, b model.Value) (first, second T, ok bool) {
	first, isFirst := a.(T)
	second, isSecond := b.(T)
	return first, second, isFirst && isSecond
}
