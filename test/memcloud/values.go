package memcloud

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

func (c *Cloud) respell(properties model.Object) model.Object {
	if c.Respell == nil {
		return properties
	}
	return c.Respell(properties)
}

// show returns a value as a read does: with no write-only part, and unordered lists in any order.
func (c *Cloud) show(at model.Cursor, value model.Value) model.Value {
	if at.IsDocument() {
		return value
	}
	switch v := value.(type) {
	case model.Object:
		shown := model.Object{}
		for _, name := range v.Names() {
			if field := at.Field(name); !field.WriteOnly {
				shown[name] = c.show(field, v[name])
			}
		}
		return shown
	case model.List:
		shown := make(model.List, len(v))
		for i, element := range v {
			shown[i] = c.show(at.Elements(), element)
		}
		if at.Collection != model.Array {
			c.random.Shuffle(len(shown), func(i, j int) { shown[i], shown[j] = shown[j], shown[i] })
		}
		return shown
	}
	return value
}

// createOnlyLeaves lists the scalars that no update may change. It shares no code with the engine's comparison, so
// that a fault there cannot hide here.
func createOnlyLeaves(at model.Cursor, prefix string, within bool, value model.Value) []string {
	var leaves []string
	within = within || at.CreateOnly
	switch v := value.(type) {
	case model.Object:
		for name, field := range v {
			leaves = append(leaves, createOnlyLeaves(at.Field(name), prefix+"."+name, within, field)...)
		}
	case model.List:
		for _, element := range v {
			leaves = append(leaves, createOnlyLeaves(at.Elements(), prefix+"[]", within, element)...)
		}
	default:
		if within {
			leaves = append(leaves, prefix+"="+model.Display(v))
		}
	}
	slices.Sort(leaves)
	return slices.Compact(leaves)
}
