package fakeaws

import (
	"maps"
	"slices"
	"strings"
)

// SystemTag is the key of the tag that [Config.SystemTags] adds.
const SystemTag = "aws:cloudformation:stack-name"

// attachment is a type whose resources show as entries of a list on their parent.
type attachment struct {
	child, parentKey, list string
}

var attachments = map[string]attachment{
	"AWS::EC2::SecurityGroup": {"AWS::EC2::SecurityGroupIngress", "GroupId", "SecurityGroupIngress"},
	"AWS::IAM::Role":          {"AWS::IAM::RolePolicy", "RoleName", "Policies"},
}

func (g *region) children(parent *resource) []*resource {
	a := attachments[parent.kind.TypeName]
	return g.mentioning(a.child, mention{a.parentKey, parent.id})
}

// entry is how a child looks in its parent's list.
func entry(parent, child *resource) Properties {
	t := parent.kind
	shown := Properties{}
	for name := range t.shapeAt(Path{attachments[t.TypeName].list, Each}).Properties {
		if value, found := child.model[name]; found {
			shown[name] = value
		}
	}
	return shown
}

// live returns a copy of the model with its attached children, and with unordered lists in a new order.
func (g *region) live(r *resource) Properties {
	t := r.kind
	model := maps.Clone(r.model)
	for _, child := range g.children(r) {
		name := attachments[t.TypeName].list
		list, _ := model[name].([]any)
		model[name] = append(slices.Clip(list), entry(r, child))
	}
	return t.rewrite(&t.Shape, nil, model, func(shape *Shape, path Path, value any) any {
		if list, isList := value.([]any); isList && t.unordered(shape, path) {
			g.server.shuffler.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		}
		return value
	}).(Properties)
}

// unordered holds for tags whatever their schema says.
func (t *Type) unordered(shape *Shape, path Path) bool {
	return shape.InsertionOrder != nil && !*shape.InsertionOrder || len(path) == 1 && path[0] == t.TagProperty()
}

// readModel returns what a read shows of a live model.
func (g *region) readModel(t *Type, live Properties) Properties {
	model := clone(live)
	t.WriteOnlyProperties.remove(model)
	name := t.TagProperty()
	if !g.server.config.SystemTags || t.WriteOnlyProperties.Cover(Path{name}) {
		return model
	}
	switch shape := t.shapeAt(Path{name}); {
	case t.Resolve(shape.Items).Properties["Key"] != nil:
		tags, _ := model[name].([]any)
		model[name] = append([]any{Properties{"Key": SystemTag, "Value": "system"}}, tags...)
	case slices.Contains(shape.Type, "object") && len(shape.Properties) == 0:
		tags := Properties{SystemTag: "system"}
		given, _ := model[name].(Properties)
		maps.Copy(tags, given)
		model[name] = tags
	}
	return model
}

// dropSystemTags removes tags with AWS's reserved prefix, and reports whether there were any.
func (t *Type) dropSystemTags(model Properties) bool {
	name := t.TagProperty()
	left, dropped := 0, false
	reserved := func(key any) bool {
		text, _ := key.(string)
		if !strings.HasPrefix(text, "aws:") {
			left++
			return false
		}
		dropped = true
		return true
	}
	switch tags := model[name].(type) {
	case Properties:
		maps.DeleteFunc(tags, func(key string, _ any) bool { return reserved(key) })
	case []any:
		model[name] = slices.DeleteFunc(tags, func(tag any) bool {
			pair, _ := tag.(Properties)
			return reserved(pair["Key"])
		})
	}
	if dropped && left == 0 {
		delete(model, name)
	}
	return dropped
}

// detach takes the children's entries out of an updated parent, and returns the children that it no longer lists.
func (g *region) detach(parent *resource, model Properties) (dropped []*resource) {
	name := attachments[parent.kind.TypeName].list
	for _, child := range g.children(parent) {
		list, _ := model[name].([]any)
		shown := encode(entry(parent, child))
		if i := slices.IndexFunc(list, func(item any) bool { return encode(item) == shown }); i >= 0 {
			model[name] = slices.Delete(list, i, i+1)
		} else {
			dropped = append(dropped, child)
		}
	}
	return dropped
}

// clone also turns Go's values into those that [decode] makes.
func clone(model Properties) Properties {
	copied := Properties{}
	if model != nil {
		_ = decode(encode(model), &copied) // It was just encoded from an object.
	}
	return copied
}
