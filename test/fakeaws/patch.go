package fakeaws

import (
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

type patchOperation struct {
	Op, Path, From string
	Value          any
}

// patch applies an RFC 6902 document to what a read would show, so write-only values that it does not send are lost.
func (g *region) patch(r *resource, document string) (Properties, *refusal) {
	t := r.kind
	var operations []patchOperation
	patch, err := jsonpatch.DecodePatch([]byte(document))
	if err != nil || decode(document, &operations) != nil {
		return nil, invalid("PatchDocument is not a JSON Patch")
	}
	live := g.live(r)
	before := g.readModel(t, live)
	options := jsonpatch.NewApplyOptions()
	options.SupportNegativeIndices = false
	patched, err := patch.ApplyWithOptions([]byte(encode(before)), options)
	if err != nil {
		return nil, invalid("Invalid patch update: %v", err)
	}
	var after Properties
	if err := decode(string(patched), &after); err != nil || after == nil {
		return nil, invalid("Invalid patch update: the result is not an object")
	}

	for _, path := range t.ReadOnlyProperties {
		if touches(operations, path) || !subset(t.texts(path, after), t.texts(path, before)) {
			return nil, invalid("Invalid patch update: readOnlyProperties [/properties%s] cannot be updated", path)
		}
		path.carry(live, after)
	}
	for _, path := range slices.Concat(t.CreateOnlyProperties, t.PrimaryIdentifier) {
		if touches(operations, path) || !t.ReadOnlyProperties.Cover(path) && !slices.Equal(t.texts(path, after), t.texts(path, before)) {
			return nil, refuse("NotUpdatableException", "Invalid patch update: createOnlyProperties [/properties%s] cannot be updated", path)
		}
	}
	t.keepUnsendable(live, after)
	t.dropSystemTags(after)

	validator := g.validator(t)
	validator.trusted = slices.Concat(t.ReadOnlyProperties, t.PrimaryIdentifier)
	if err := validator.Check(&t.Shape, nil, after); err != nil {
		return nil, invalid("Model validation failed (%v)", err)
	}
	return after, nil
}

// keepUnsendable keeps the values that are both write-only and create-only, which no patch may hold.
func (t *Type) keepUnsendable(live, after Properties) {
	for _, path := range slices.Concat(t.WriteOnlyProperties, t.CreateOnlyProperties) {
		if t.WriteOnlyProperties.Cover(path) && t.CreateOnlyProperties.Cover(path) {
			// A hidden parent is not there for the patch to keep.
			if parent := path[:1]; len(path) > 1 && path[1] != Each && t.WriteOnlyProperties.Cover(parent) && after[path[0]] == nil && len(path.Values(live)) > 0 {
				after[path[0]] = Properties{}
			}
			path.carry(live, after)
		}
	}
}

// touches reports whether an operation writes at or below a path.
func touches(operations []patchOperation, path Path) bool {
	within := func(pointer string) bool { return Path(strings.Split(pointer, "/")[1:]).Within(path) }
	return slices.ContainsFunc(operations, func(o patchOperation) bool {
		return o.Op != "test" && within(o.Path) || o.Op == "move" && within(o.From)
	})
}

// texts returns the values at a path in a form that compares equal whatever the order of unordered lists.
func (t *Type) texts(path Path, model Properties) []string {
	var texts []string
	for _, value := range path.Values(model) {
		texts = append(texts, encode(t.rewrite(t.shapeAt(path), path, value, func(shape *Shape, at Path, part any) any {
			if list, isList := part.([]any); isList && t.unordered(shape, at) {
				slices.SortFunc(list, func(a, b any) int { return strings.Compare(encode(a), encode(b)) })
			}
			return part
		})))
	}
	slices.Sort(texts)
	return texts
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(text string) bool { return !slices.Contains(all, text) })
}

// sendsSystemTags reports whether a valid patch sets the tags to a value with a reserved key.
func sendsSystemTags(t *Type, document string) bool {
	var operations []patchOperation
	return decode(document, &operations) == nil && slices.ContainsFunc(operations, func(o patchOperation) bool {
		return o.Op != "test" && o.Path == "/"+t.TagProperty() && t.dropSystemTags(Properties{t.TagProperty(): o.Value})
	})
}
