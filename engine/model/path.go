package model

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Step is one move into a value: to an entry of an EntitySet if Key is set, to a position in an Array if Position
// is, and otherwise to a named field.
type Step struct {
	Field string `json:"field,omitzero"`
	Key   Object `json:"key,omitzero"`
	// Position counts from 1, so that zero means "not a position".
	Position int `json:"position,omitzero"`
}

// Path leads from a resource's properties to one value. The empty path is the resource itself.
type Path []Step

// PathTo returns the path through the named fields.
func PathTo(fields ...string) Path {
	path := make(Path, len(fields))
	for i, field := range fields {
		path[i] = Step{Field: field}
	}
	return path
}

// Then returns the path with one more step. It shares no memory with other extensions of p.
func (p Path) Then(step Step) Path { return append(slices.Clip(p), step) }

// IsField reports whether the step leads to a named field.
func (s Step) IsField() bool { return s.Key == nil && s.Position == 0 }

func (s Step) equal(other Step) bool {
	return s.Field == other.Field && s.Position == other.Position && Equal(s.Key, other.Key)
}

// Within reports whether p is outer or lies below it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.EqualFunc(p[:len(outer)], outer, Step.equal)
}

var plainName = regexp.MustCompile(`^[\pL\pN_:@/-]+$`)

// String gives forms such as Tags[Key=env].Value, Steps[0] and Labels["a.b"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Key != nil:
			text.WriteString("[" + step.keyText() + "]")
		case step.Position > 0:
			text.WriteString("[" + strconv.Itoa(step.Position-1) + "]")
		case !plainName.MatchString(step.Field):
			text.WriteString("[" + strconv.Quote(step.Field) + "]")
		case i > 0:
			text.WriteString("." + step.Field)
		default:
			text.WriteString(step.Field)
		}
	}
	return text.String()
}

func (s Step) keyText() string {
	parts := make([]string, 0, len(s.Key))
	for _, name := range s.Key.Names() {
		text, ok := ScalarText(s.Key[name])
		if !ok || !plainName.MatchString(text) {
			text = Display(s.Key[name])
		}
		parts = append(parts, name+"="+text)
	}
	return strings.Join(parts, ",")
}

// Get returns the value at the path, or nil.
func (p Path) Get(value Value) Value {
	for _, step := range p {
		value = step.get(value)
	}
	return value
}

func (s Step) get(holder Value) Value {
	if s.IsField() {
		object, _ := holder.(Object)
		return object[s.Field]
	}
	list, _ := holder.(List)
	if index := s.indexIn(list); index >= 0 {
		return list[index]
	}
	return nil
}

func (s Step) indexIn(list List) int {
	if s.Key == nil {
		if s.Position > len(list) {
			return -1
		}
		return s.Position - 1
	}
	return slices.IndexFunc(list, func(element Value) bool {
		entry, ok := element.(Object)
		for name, key := range s.Key {
			ok = ok && Equal(entry[name], key)
		}
		return ok
	})
}

// Set returns a copy of the properties with the value at the path replaced, or removed when value is nil. It makes
// the objects and entries that are missing on the way.
func (p Path) Set(properties Object, value Value) Object {
	changed, _ := p.set(properties, value).(Object)
	return changed
}

func (p Path) set(holder, value Value) Value {
	if len(p) == 0 {
		return value
	}
	step := p[0]
	inner := step.get(holder)
	if inner == nil && value == nil {
		return holder
	}
	if inner == nil && step.Key != nil {
		inner = step.Key
	}
	inner = p[1:].set(inner, value)
	if step.IsField() {
		object, _ := holder.(Object)
		return object.With(step.Field, inner)
	}
	list, _ := holder.(List)
	list = slices.Clone(list)
	switch index := step.indexIn(list); {
	case index < 0:
		return append(list, inner)
	case inner == nil:
		return slices.Delete(list, index, index+1)
	default:
		list[index] = inner
		return list
	}
}
