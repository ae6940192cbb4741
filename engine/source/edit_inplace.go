package source

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

var errNotWrittenOut = errors.New("the value is computed, or shared with other resources")

// written is an object in the source. If it inherits, it may have members that are written elsewhere.
type written struct {
	syntax.Object
	inherits bool
}

func (d *drafter) editObject(object written, at model.Cursor, before, after model.Object) {
	members := namedMembers(object.Object)
	for _, name := range changedNames(at, before, after) {
		switch m := members[pklName(at, name)]; {
		case m == nil:
			if after[name] == nil && at.Kind == model.KindMap {
				d.fail(errNotWrittenOut)
			}
			d.appendTo(object.Object, d.amendment(at, name, before[name], after[name]))
		case after[name] == nil && (!object.inherits || at.Kind == model.KindMap):
			d.removals = append(d.removals, m.Span)
		default:
			d.editValue(m, object.inherits, at.Field(name), before[name], after[name])
		}
	}
}

func (d *drafter) appendTo(object syntax.Object, member string) {
	d.insertions = append(d.insertions, insertion{body: object.Bodies[len(object.Bodies)-1], text: member})
}

// editValue edits the inside of a value where that is written out, and otherwise replaces it.
func (d *drafter) editValue(m *syntax.Member, inherits bool, at model.Cursor, before, after model.Value) {
	d.refuseSecret(at, after)
	if len(m.Value) == 1 && m.Value[0].Kind == syntax.Text {
		if text, ok := asWrittenText(m.Value[0], at, after); ok {
			d.editText(m.Value[0], before, text)
			return
		}
	}
	object := written{Object: m.Object()}
	object.inherits = !object.IsNew() && (inherits || !m.Amends())
	isLiteral := len(object.Bodies) > 0 && len(object.Tail) == 0
	if at.IsDocument() {
		before, after = d.bindings.openDocuments(before, after)
	}
	oldObject, newObject, areObjects := both[model.Object](before, after)
	oldList, newList, areLists := both[model.List](before, after)
	switch {
	case areObjects && isLiteral:
		d.editObject(object, at, oldObject, newObject)
	case areLists && isLiteral && (len(newList) > 0 || at.Element != nil):
		d.editList(object, at, oldList, newList)
	case (areObjects || areLists) && (at.Shape != "" || at.Element != nil):
		// An override keeps the tie to the shared value, which a copy would cut.
		d.fail(errNotWrittenOut)
	case m.Amends():
		d.replace(m.ValueSpan(), "= "+d.expression(at, after))
	default:
		d.replace(m.ValueSpan(), d.expression(at, after))
	}
}

// asWrittenText returns the text that a string literal should get. A document that is written as JSON stays JSON.
func asWrittenText(literal *syntax.Node, at model.Cursor, value model.Value) (model.String, bool) {
	if document, isObject := openDocument(value).(model.Object); isObject && at.IsDocument() && model.IsPlain(document) {
		text, err := model.PlainJSON(document)
		if err == nil && syntax.DelimiterOf(literal.Text).MultiLine() {
			err = (*jsontext.Value)(&text).Indent(jsontext.WithIndent("  "))
		}
		return model.String(text), err == nil
	}
	text, ok := value.(model.String)
	return text, ok
}

func (d *drafter) editList(list written, at model.Cursor, before, after model.List) {
	elements := elementsOf(list, len(before))
	for _, step := range listSteps(at, before, after) {
		switch {
		case step.insert && (step.index == len(before) || at.Element != nil && at.Collection != model.Array):
			d.appendTo(list.Object, d.elementOf(list, at, step.value))
		case elements[step.index] == nil:
			d.fail(errNotWrittenOut)
		case step.insert:
			d.insertions = append(d.insertions, insertion{before: elements[step.index], text: d.elementOf(list, at, step.value)})
		case step.value == nil:
			d.removals = append(d.removals, elements[step.index].Span)
		default:
			d.editValue(elements[step.index], false, at.Elements(), before[step.index], step.value)
		}
	}
}

// elementOf writes a new element, with its class if the list is not the property's own or its siblings name theirs.
func (d *drafter) elementOf(list written, at model.Cursor, value model.Value) string {
	members := list.Bodies[0].Members
	if list.inherits || len(list.Head) > 1 || len(members) > 0 && len(members[0].Object().Head) > 1 {
		return d.classedElement(at, value)
	}
	return d.element(at, value)
}

// elementsOf returns the member behind each element, or nil. Those before the first generator are counted from the
// start, and those after the last from the end.
func elementsOf(list written, count int) []*syntax.Member {
	var members []*syntax.Member
	for _, body := range list.Bodies {
		for _, m := range body.Members {
			if m.Role == syntax.Element || m.Role == syntax.Generator {
				members = append(members, m)
			}
		}
	}
	elements := make([]*syntax.Member, count)
	if first := slices.IndexFunc(members, func(m *syntax.Member) bool { return m.Role == syntax.Generator }); first > 0 && !list.inherits {
		copy(elements, members[:first])
	}
	for m, e := len(members)-1, count-1; m >= 0 && e >= 0 && members[m].Role == syntax.Element; m, e = m-1, e-1 {
		elements[e] = members[m]
	}
	return elements
}
