package schema

import (
	"encoding/json"
	"slices"
	"strings"
)

// document is a CloudFormation resource schema.
type document struct {
	node
	TypeName    string
	Definitions map[string]*node

	PrimaryIdentifier               []string
	CreateOnlyProperties            []string
	ConditionalCreateOnlyProperties []string
	WriteOnlyProperties             []string
	ReadOnlyProperties              []string
	PropertyTransform               map[string]string

	Tagging  struct{ TagProperty string }
	Handlers map[string]struct{ HandlerSchema node }
}

// node is the part of JSON Schema that decides what a value looks like.
type node struct {
	Ref         string `json:"$ref"`
	Description string
	Type        typeNames
	Enum        []any
	Const       any
	Pattern     string

	Properties           map[string]*node
	PatternProperties    map[string]*node
	AdditionalProperties json.RawMessage
	Required             []string

	Items          *node
	InsertionOrder *bool
	ArrayType      string

	AllOf, AnyOf, OneOf []*node
}

// typeNames is written as one name or as a list.
type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]string)(t))
	}
	*t = make(typeNames, 1)
	return json.Unmarshal(data, &(*t)[0])
}

// allows reports whether the node names a JSON type, or implies it by its other keywords.
func (n *node) allows(jsonType string) bool {
	if len(n.Type) > 0 {
		return slices.Contains(n.Type, jsonType)
	}
	switch jsonType {
	case "object":
		return n.Properties != nil || n.PatternProperties != nil
	case "array":
		return n.Items != nil
	case "string":
		return len(n.choices()) > 0
	}
	return false
}

func (n *node) choices() []string {
	var texts []string
	for _, choice := range append([]any{n.Const}, n.Enum...) {
		if text, ok := choice.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (d *document) has(handler string) bool {
	_, ok := d.Handlers[handler]
	return ok
}

func (d *document) manageable() bool { return d.has("create") && d.has("read") && d.has("delete") }

// pathOf turns /properties/A/*/B into A and B. Schemas often leave out the star, so it is given no meaning.
func pathOf(pointer string) []string {
	steps := strings.Split(strings.TrimPrefix(pointer, "/properties/"), "/")
	return slices.DeleteFunc(steps, func(step string) bool { return step == "*" })
}

func listsProperty(pointers []string, name string) bool {
	return slices.Contains(pointers, "/properties/"+name)
}

// part is one of the nodes that together describe a value.
type part struct {
	*node
	// name is that of the definition which the node belongs to, if any.
	name string
	// optional is set for one of several alternatives, whose demands need not hold.
	optional bool
}

// expand follows references and combinations. A reference that leads nowhere says nothing about the value.
func (d *document) expand(parts []part) []part {
	var all []part
	seen := map[*node]bool{nil: true}
	var visit func(p part)
	visit = func(p part) {
		if seen[p.node] {
			return
		}
		seen[p.node] = true
		all = append(all, p)
		if name, ok := strings.CutPrefix(p.Ref, "#/definitions/"); ok {
			visit(part{d.Definitions[name], name, p.optional})
		} else if name, ok := strings.CutPrefix(p.Ref, "#/properties/"); ok {
			visit(part{d.Properties[name], name, p.optional})
		}
		for _, n := range p.AllOf {
			visit(part{n, p.name, p.optional})
		}
		alternatives := slices.Concat(p.OneOf, p.AnyOf)
		for _, n := range alternatives {
			visit(part{n, p.name, p.optional || len(alternatives) > 1})
		}
	}
	for _, p := range parts {
		visit(p)
	}
	return all
}

func allowing(parts []part, jsonType string) []part {
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !p.allows(jsonType) })
}

// descriptionOf returns the first description, with AWS's double backticks as Markdown's single ones.
func descriptionOf(parts []part) string {
	for _, p := range parts {
		if p.Description != "" {
			return strings.ReplaceAll(p.Description, "``", "`")
		}
	}
	return ""
}
