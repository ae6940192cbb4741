package fakeaws

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// complete returns a model as a handler stores it: with defaults, assigned values and parsed policies.
func (g *region) complete(r *resource, given Properties) Properties {
	t := r.kind
	model := t.rewrite(&t.Shape, nil, given, func(shape *Shape, path Path, value any) any {
		switch value := value.(type) {
		case Properties:
			g.fillDefaults(t, shape, path, value)
		case string:
			var document Properties
			if slices.Contains(shape.Type, "object") && decode(value, &document) == nil && document != nil {
				return t.rewrite(nil, path, document, unwrapPolicyList)
			}
		}
		return value
	}).(Properties)

	for _, path := range slices.Concat(t.PrimaryIdentifier, t.ReadOnlyProperties) {
		if parent := path[:len(path)-1]; len(parent) == 1 && model[parent[0]] == nil && t.OnlyOutputs(parent) {
			model[parent[0]] = Properties{}
		}
		path.visit(model, func(holder Properties, name string) {
			if shape := t.shapeAt(path); holder[name] == nil && t.Properties[path[0]] != nil {
				holder[name] = g.assign(r, path, shape)
			}
		})
	}
	return model
}

// fillDefaults leaves out a default that would break the schema, as some do.
func (g *region) fillDefaults(t *Type, shape *Shape, path Path, object Properties) {
	validator := g.validator(t)
	for _, name := range sortedKeys(shape.Properties) {
		member := shape.Properties[name]
		fallback := member.Default
		if fallback == nil {
			fallback = t.Resolve(member).Default
		}
		if fallback == nil || object[name] != nil || t.WriteOnlyProperties.Cover(path.To(name)) {
			continue
		}
		object[name] = fallback
		if validator.Check(shape, path, object) != nil {
			delete(object, name)
		}
	}
}

// unwrapPolicyList turns a list of one action or resource into that one, as IAM does.
func unwrapPolicyList(_ *Shape, path Path, value any) any {
	if list, isList := value.([]any); isList && len(list) == 1 && slices.Contains([]string{"Action", "Resource"}, path[len(path)-1]) {
		return list[0]
	}
	return value
}

// OnlyOutputs reports whether the value at a path is an object whose members are all read-only.
func (t *Type) OnlyOutputs(path Path) bool {
	members := sortedKeys(t.shapeAt(path).Properties)
	return len(members) > 0 && !slices.ContainsFunc(members, func(name string) bool {
		return !t.ReadOnlyProperties.Cover(path.To(name))
	})
}

// assign makes up an output, or a name that was left to the cloud.
func (g *region) assign(r *resource, path Path, shape *Shape) any {
	t, name := r.kind, path[len(path)-1]
	switch {
	case len(shape.Enum) > 0:
		return shape.Enum[0]
	case slices.Contains(shape.Type, "integer"), slices.Contains(shape.Type, "number"):
		return json.Number(strconv.Itoa(r.serial))
	case slices.Contains(shape.Type, "boolean"):
		return false
	case slices.Contains(shape.Type, "array"):
		return []any{}
	case slices.Contains(shape.Type, "object"):
		return Properties{}
	}
	namesItself := func(suffix string) bool {
		stem, found := strings.CutSuffix(strings.ToLower(name), suffix)
		return found && len(path) == 1 && strings.HasSuffix(strings.ToLower(t.noun()), stem)
	}
	switch {
	case namesItself("arn"):
		return g.arn(r)
	case namesItself("id"), len(t.PrimaryIdentifier) == 1 && path.Within(t.PrimaryIdentifier[0]):
		return r.assignedID()
	default:
		return r.assignedID() + "-" + strings.ToLower(name)
	}
}

func (r *resource) assignedID() string {
	return fmt.Sprintf("%s-%08x", strings.ToLower(r.kind.noun()), r.serial)
}

func (g *region) arn(r *resource) string {
	parts := strings.Split(strings.ToLower(r.kind.TypeName), "::")
	return fmt.Sprintf("arn:aws:%s:%s:%s:%s/%s", parts[1], g.name, g.account, parts[2], r.assignedID())
}
