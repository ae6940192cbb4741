package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// converter describes the properties of one schema.
type converter struct {
	*document
	// objects holds a definition once for each set of traits that its fields have: CloudFormation gives traits to
	// paths, and Pkl to classes.
	objects map[string]*resource.Object
	// entered holds the elements that are being described inside the current object.
	entered map[string]bool
}

func describe(d *document) *resource.Type {
	fix := corrections[d.TypeName]
	c := &converter{document: d, objects: map[string]*resource.Object{}, entered: map[string]bool{}}
	root := c.expand([]part{{node: &d.node}})
	t := &resource.Type{Name: d.TypeName, Doc: descriptionOf(root), Fields: c.fields(root, marksOf(d, fix))}
	for _, pointer := range d.PrimaryIdentifier {
		t.Identifier = append(t.Identifier, strings.Join(pathOf(pointer), "."))
	}
	for i := range t.Fields {
		name, hint := t.Fields[i].Name, &t.Fields[i].Hint
		hint.AttachedBy = fix.attachedBy[name]
		hint.Volatile = hint.Volatile && d.has("update") && !slices.Contains(t.Identifier, name)
		if !d.has("update") && !hint.ReadOnly {
			hint.CreateOnly, hint.MayReplace = true, false
		}
	}
	return t
}

// fields merges the properties of the parts, so that alternatives become one class whose fields are optional.
func (c *converter) fields(parts []part, at *marks) []resource.Field {
	properties, required := map[string][]part{}, map[string]bool{}
	for _, p := range parts {
		for name, n := range p.Properties {
			properties[name] = append(properties[name], part{node: n, optional: p.optional})
		}
		for _, name := range p.Required {
			required[name] = required[name] || !p.optional
		}
	}
	var fields []resource.Field
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if given := properties[name]; len(given) == 1 {
			// Whichever alternative the property belongs to, it has this one form.
			given[0].optional = false
		}
		own := c.expand(properties[name])
		field := resource.Field{Name: name, Doc: descriptionOf(own), Required: required[name], Value: c.value(own, name, at.at(name))}
		field = withHint(field, own, at.at(name))
		if slices.ContainsFunc(c.nestedLists(own), func(list part) bool { return isOrdered(name, []part{list}, at.at(name)) }) {
			field.Hint.Element = &model.Hint{Collection: model.Array}
		}
		fields = append(fields, field)
	}
	return fields
}

// nestedLists returns the lists that a list or a map holds with no object between, at any depth.
func (c *converter) nestedLists(parts []part) []part {
	var lists []part
	seen := map[*node]bool{nil: true}
	for len(parts) > 0 {
		var held []part
		for _, p := range parts {
			for _, n := range append(slices.Collect(maps.Values(p.PatternProperties)), p.Items) {
				if !seen[n] {
					seen[n] = true
					held = append(held, c.expand([]part{{node: n}})...)
				}
			}
		}
		lists = append(lists, slices.DeleteFunc(slices.Clone(held), func(p part) bool { return p.Items == nil })...)
		parts = held
	}
	return lists
}

// value describes what expanded parts allow. The name is that of the property which holds the value.
func (c *converter) value(parts []part, name string, at *marks) resource.Value {
	var members []resource.Value
	if objects := allowing(parts, "object"); len(objects) > 0 {
		members = append(members, c.object(parts, objects, name, at))
		// A class cannot hold the free keys of an alternative that is a map.
		keyed := slices.DeleteFunc(slices.Clone(objects), func(p part) bool { return len(p.Properties) > 0 || len(p.PatternProperties) == 0 })
		if members[0].Kind == resource.Structure && len(keyed) > 0 {
			members = append(members, c.object(keyed, keyed, name, at))
		}
	}
	if lists := allowing(parts, "array"); len(lists) > 0 {
		var items []part
		for _, p := range lists {
			items = append(items, part{node: p.Items, optional: len(lists) > 1})
		}
		members = append(members, resource.Value{Kind: resource.List, Element: c.element(items, name, at)})
	}
	if texts := allowing(parts, "string"); len(texts) > 0 {
		members = append(members, resource.Value{Kind: resource.Text, Choices: choicesOf(texts)})
	}
	if len(allowing(parts, "number")) > 0 {
		members = append(members, resource.Value{Kind: resource.Number})
	} else if len(allowing(parts, "integer")) > 0 {
		members = append(members, resource.Value{Kind: resource.Integer})
	}
	if len(allowing(parts, "boolean")) > 0 {
		members = append(members, resource.Value{Kind: resource.Boolean})
	}
	switch len(members) {
	case 0:
		return resource.Value{Kind: resource.Any}
	case 1:
		return members[0]
	}
	return resource.Value{Kind: resource.Union, Members: members}
}

// element describes what a list or a map holds. One that holds itself, with no object between, holds anything.
func (c *converter) element(items []part, name string, at *marks) *resource.Value {
	key := identity(items)
	if c.entered[key] {
		return &resource.Value{Kind: resource.Any}
	}
	c.entered[key] = true
	defer delete(c.entered, key)
	return new(c.value(c.expand(items), name, at))
}

func (c *converter) object(parts, objects []part, name string, at *marks) resource.Value {
	var entries []part
	named, closed := false, false
	for _, p := range objects {
		named, closed = named || len(p.Properties) > 0, closed || string(p.AdditionalProperties) == "false"
		for _, pattern := range slices.Sorted(maps.Keys(p.PatternProperties)) {
			entries = append(entries, part{node: p.PatternProperties[pattern], optional: len(p.PatternProperties) > 1})
		}
	}
	switch {
	case !named && len(entries) > 0:
		return resource.Value{Kind: resource.Map, Element: c.element(entries, name, at)}
	case !named && isTags(name, at):
		return resource.Value{Kind: resource.Map, Element: &resource.Value{Kind: resource.Text}}
	case !named && !closed:
		return resource.Value{Kind: resource.FreeObject}
	}
	// A part that only points at a definition must not make a class of its own.
	parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.Properties == nil && p.Required == nil })
	key := identity(parts) + at.signature()
	if len(parts) == 0 {
		key = identity(objects)
	}
	if c.objects[key] == nil {
		object := &resource.Object{Name: cmp.Or(objects[0].name, name), Doc: descriptionOf(objects)}
		c.objects[key] = object
		inner := *c
		inner.entered = map[string]bool{}
		object.Fields = inner.fields(parts, at)
	}
	return resource.Value{Kind: resource.Structure, Object: c.objects[key]}
}

func identity(parts []part) string {
	var text strings.Builder
	for _, p := range parts {
		fmt.Fprintf(&text, "%p %t ", p.node, p.optional)
	}
	return text.String()
}

// choicesOf returns the texts that are allowed, or nil if any is.
func choicesOf(texts []part) []string {
	var all []string
	open := false
	for _, p := range texts {
		choices := p.choices()
		if len(choices) > 0 && !p.optional {
			return choices
		}
		open = open || len(choices) == 0
		for _, choice := range choices {
			if !slices.Contains(all, choice) {
				all = append(all, choice)
			}
		}
	}
	if open {
		return nil
	}
	return all
}
