package fakeaws

import (
	"slices"
	"strings"
)

// Properties is a resource's model, or any other JSON object.
type Properties = map[string]any

// Path leads to values in a model.
type Path []string

// Each is the step to every element of a list.
const Each = "*"

// UnmarshalText reads a schema's pointer, such as /properties/A/*/B.
func (p *Path) UnmarshalText(text []byte) error {
	*p = strings.Split(strings.TrimPrefix(string(text), "/properties/"), "/")
	return nil
}

func (p Path) String() string { return "/" + strings.Join(p, "/") }

// To returns the path one step further.
func (p Path) To(step string) Path { return append(slices.Clip(p), step) }

// Within reports whether the path is outer or lies below it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.EqualFunc(outer, p[:len(outer)], func(a, b string) bool {
		return a == b || a == Each
	})
}

// Values returns what a model holds at the path.
func (p Path) Values(model Properties) []any {
	var values []any
	p.visit(model, func(holder Properties, name string) {
		if value, found := holder[name]; found {
			values = append(values, value)
		}
	})
	return values
}

// visit passes each object that holds, or could hold, the path's last member.
func (p Path) visit(value any, do func(holder Properties, name string)) {
	switch value := value.(type) {
	case Properties:
		if len(p) == 1 || len(p) == 2 && p[1] == Each {
			do(value, p[0])
		} else {
			p[1:].visit(value[p[0]], do)
		}
	case []any:
		if p[0] == Each && len(p) > 1 {
			for _, item := range value {
				p[1:].visit(item, do)
			}
		}
	}
}

// carry copies the path's values to where they are missing in another model. Lists pair up by position.
func (p Path) carry(from, to any) {
	switch from := from.(type) {
	case Properties:
		to, isObject := to.(Properties)
		value, found := from[p[0]]
		if !isObject || !found {
			return
		}
		if len(p) > 1 {
			p[1:].carry(value, to[p[0]])
		} else if to[p[0]] == nil {
			to[p[0]] = value
		}
	case []any:
		if to, isList := to.([]any); isList && p[0] == Each && len(p) > 1 {
			for i := range min(len(from), len(to)) {
				p[1:].carry(from[i], to[i])
			}
		}
	}
}

// Paths is one of a schema's lists of properties.
type Paths []Path

// Cover reports whether a path is, or lies below, one of these.
func (ps Paths) Cover(path Path) bool { return slices.ContainsFunc(ps, path.Within) }

func (ps Paths) remove(model Properties) {
	for _, path := range ps {
		path.visit(model, func(holder Properties, name string) { delete(holder, name) })
	}
}
