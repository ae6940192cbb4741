package fakeaws

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Type is a CloudFormation resource schema.
type Type struct {
	Shape
	TypeName             string
	Definitions          map[string]*Shape
	PrimaryIdentifier    []Path
	ReadOnlyProperties   Paths
	WriteOnlyProperties  Paths
	CreateOnlyProperties Paths
	Handlers             map[string]struct{ HandlerSchema *Shape }
	Tagging              struct{ TagProperty Path }

	// Document is the text of the schema.
	Document string `json:"-"`
}

// Shape is the JSON Schema of one value.
type Shape struct {
	Ref                          string `json:"$ref"`
	Type                         Kinds
	Properties                   map[string]*Shape
	PatternProperties            map[string]*Shape
	AdditionalProperties         *bool
	Required                     []string
	Dependencies                 map[string]any
	MinProperties, MaxProperties *float64
	Items                        *Shape
	MinItems, MaxItems           *float64
	UniqueItems                  bool
	InsertionOrder               *bool
	MinLength, MaxLength         *float64
	Pattern                      string
	Minimum, Maximum             *float64
	Enum                         []any
	Const, Default               any
	AllOf, AnyOf, OneOf          []*Shape
}

// Kinds are the JSON types that a value may have.
type Kinds []string

// UnmarshalJSON reads one name or a list.
func (k *Kinds) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		*k = Kinds{""}
		return json.Unmarshal(text, &(*k)[0])
	}
	return json.Unmarshal(text, (*[]string)(k))
}

// Can reports whether the type has a handler: create, read, update, delete or list.
func (t *Type) Can(handler string) bool {
	_, found := t.Handlers[handler]
	return found
}

// Manageable reports whether Cloud Control can create, read and delete the type.
func (t *Type) Manageable() bool { return t.Can("create") && t.Can("read") && t.Can("delete") }

// Resolve follows references. A nil shape allows any value.
func (t *Type) Resolve(shape *Shape) *Shape {
	if shape == nil {
		return &Shape{}
	}
	if name, found := strings.CutPrefix(shape.Ref, "#/definitions/"); found {
		return t.Resolve(t.Definitions[name])
	}
	if name, found := strings.CutPrefix(shape.Ref, "#/properties/"); found {
		return t.Resolve(t.Properties[name])
	}
	return shape
}

// member returns the shape of an object's member, or nil if the schema says nothing of it.
func (t *Type) member(shape *Shape, name string) *Shape {
	if member := shape.Properties[name]; member != nil {
		return member
	}
	for _, pattern := range sortedKeys(shape.PatternProperties) {
		if matches(pattern, name) {
			return shape.PatternProperties[pattern]
		}
	}
	return nil
}

// shapeAt returns the shape at a path.
func (t *Type) shapeAt(path Path) *Shape {
	shape := &t.Shape
	for _, step := range path {
		if step == Each {
			shape = t.Resolve(shape.Items)
		} else {
			shape = t.Resolve(shape.Properties[step])
		}
	}
	return shape
}

// rewrite copies a value, and passes each part of it through change, innermost first.
func (t *Type) rewrite(shape *Shape, path Path, value any, change func(*Shape, Path, any) any) any {
	shape = t.Resolve(shape)
	switch parts := value.(type) {
	case Properties:
		copied := make(Properties, len(parts))
		for _, name := range sortedKeys(parts) {
			copied[name] = t.rewrite(t.member(shape, name), path.To(name), parts[name], change)
		}
		value = copied
	case []any:
		copied := make([]any, len(parts))
		for i, item := range parts {
			copied[i] = t.rewrite(shape.Items, path.To(Each), item, change)
		}
		value = copied
	}
	return change(shape, path, value)
}

// TagProperty returns the name of the property for tags, which the type may lack.
func (t *Type) TagProperty() string {
	if len(t.Tagging.TagProperty) == 1 {
		return t.Tagging.TagProperty[0]
	}
	return "Tags"
}

// noun is the last part of the type's name.
func (t *Type) noun() string { return t.TypeName[strings.LastIndex(t.TypeName, ":")+1:] }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
