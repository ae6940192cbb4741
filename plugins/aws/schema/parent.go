package schema

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// keyName splits a list parameter such as RestApiId into the type that it names and the kind of key.
var keyName = regexp.MustCompile(`^(.+?)(Id|Identifier|Arn|ARN|Name)$`)

// linkParent sets a type's parent, and whether it can be listed with what that parent gives.
func (d *Describer) linkParent(ctx context.Context, t *resource.Type, child *document) error {
	list := child.Handlers["list"].HandlerSchema
	if fix := corrections[t.Name]; fix.parent != "" {
		t.Parent = fix.parent
		for _, name := range slices.Sorted(maps.Keys(fix.link)) {
			t.ListParams = append(t.ListParams, model.ListParam{ParentProperty: fix.link[name], ListParameter: name})
		}
	} else if err := d.inferParent(ctx, t, child, list.Required); err != nil {
		return err
	}
	satisfied := func(n *node) bool {
		return !slices.ContainsFunc(n.Required, func(name string) bool {
			return !slices.ContainsFunc(t.ListParams, func(param model.ListParam) bool { return param.ListParameter == name })
		})
	}
	alternatives := slices.Concat(list.OneOf, list.AnyOf)
	t.Discoverable = child.has("list") && satisfied(&list) && (len(alternatives) == 0 || slices.ContainsFunc(alternatives, satisfied))
	return nil
}

// inferParent looks in the child's service for a type that one list parameter names, and that has a value for them
// all. A parent's replacement spreads to its children, so only parameters that cannot change count.
func (d *Describer) inferParent(ctx context.Context, t *resource.Type, child *document, parameters []string) error {
	for _, name := range parameters {
		if !slices.ContainsFunc(t.Fields, func(field resource.Field) bool {
			return field.Name == name && field.Hint.CreateOnly && !field.Hint.ReadOnly
		}) {
			return nil
		}
	}
	service := child.TypeName[:strings.LastIndex(child.TypeName, ":")+1]
	for _, name := range slices.Backward(parameters) {
		match := keyName.FindStringSubmatch(name)
		if match == nil || service+match[1] == t.Name {
			continue
		}
		parent, err := d.load(ctx, service+match[1])
		if resource.CodeOf(err) == resource.NotFound {
			continue
		}
		if err != nil {
			return err
		}
		if params := link(parent, parameters, name, match[2]); params != nil && parent.manageable() {
			t.Parent, t.ListParams = parent.TypeName, params
			return nil
		}
	}
	return nil
}

// link finds the parent's property for each parameter, or returns nil. Own is the parameter that names the parent.
func link(parent *document, parameters []string, own, kind string) []model.ListParam {
	var params []model.ListParam
	for _, name := range parameters {
		candidates := []string{name}
		if name == own {
			candidates = append(candidates, kind)
			if kind == "Identifier" {
				candidates = append(candidates, "Id", strings.TrimSuffix(name, "entifier"))
			}
		}
		at := slices.IndexFunc(candidates, func(property string) bool {
			return parent.Properties[property] != nil && !listsProperty(parent.WriteOnlyProperties, property) &&
				listsProperty(slices.Concat(parent.PrimaryIdentifier, parent.ReadOnlyProperties, parent.CreateOnlyProperties), property)
		})
		if at < 0 {
			return nil
		}
		params = append(params, model.ListParam{ParentProperty: candidates[at], ListParameter: name})
	}
	return params
}
