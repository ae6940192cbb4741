package forma

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// addOutputs enters each output under the name that its reference asks for.
func (b *schemaBuilder) addOutputs(c *class) {
	for _, output := range b.classes[c.Outputs.Class].fields {
		name := output.name
		if value, err := parseText(c.Outputs.Tokens[output.hint.Name]); err == nil {
			if reference, ok := value.(model.Reference); ok {
				name = reference.Property
			}
		}
		made := output.hint
		made.ReadOnly = true
		hint := b.reach(name, &made)
		hint.Secret, hint.Volatile = hint.Secret || made.Secret, hint.Volatile || made.Volatile
	}
}

// reach returns the hint of a property that may be nested. It adds made, and read-only holders, where there is none.
func (b *schemaBuilder) reach(name string, made *model.Hint) *model.Hint {
	if hint := b.schema.Fields[name]; hint != nil {
		return hint
	}
	parts := strings.Split(name, ".")
	var hint *model.Hint
	for i, part := range parts {
		missing := &model.Hint{ReadOnly: true}
		if i == len(parts)-1 {
			missing = made
		}
		shape := b.schema.Fields
		if hint != nil {
			if _, err := strconv.Atoi(part); err == nil || hint.Kind == model.KindMap {
				// Only this element is an output, so its siblings must not become read-only.
				hint.Element = cmp.Or(hint.Element, &model.Hint{})
				hint = hint.Element
				continue
			}
			hint.Shape = cmp.Or(hint.Shape, b.schema.Module+"#"+b.schema.Class+"."+strings.Join(parts[:i], "."))
			shape = b.shape(hint.Shape)
		}
		hint = cmp.Or(shape[part], missing)
		shape[part] = hint
	}
	return hint
}
