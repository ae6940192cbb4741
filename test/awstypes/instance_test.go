package awstypes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

const (
	// Another variation gives every type other instances.
	variation = 2
	attempts  = 12
	// Below optionalDepth only what is required is made, and below maxDepth nothing.
	optionalDepth = 6
	maxDepth      = 24
)

var tagKeys = []string{"Key", "key", "TagKey", "ResourceTagKey"}

// generator makes values that fit one type's schema. They depend on nothing but the type's name.
type generator struct {
	*fakeaws.Type
	random *rand.Rand
}

func newGenerator(t *fakeaws.Type) generator {
	seed := fnv.New64a()
	seed.Write([]byte(t.TypeName))
	return generator{t, rand.New(rand.NewPCG(seed.Sum64(), variation))}
}

func (g generator) fits(shape *fakeaws.Shape, path fakeaws.Path, value any) bool {
	return fakeaws.Validator{Type: g.Type, IgnorePatterns: true}.Check(shape, path, value) == nil
}

// value returns nil if it finds nothing that fits. Later attempts have fewer optional members.
func (g generator) value(shape *fakeaws.Shape, path fakeaws.Path) any {
	for attempt := 0; attempt < attempts && len(path) < maxDepth; attempt++ {
		share := max(0, 1-float64(len(path))/optionalDepth) * max(0, 0.7-0.1*float64(attempt))
		value := g.guess(g.flatten(shape), path, share)
		if value == nil || g.fits(shape, path, value) {
			return value
		}
	}
	return nil
}

// flatten merges a shape with its allOf, and with one of each of its sets of alternatives.
func (g generator) flatten(shape *fakeaws.Shape) *fakeaws.Shape {
	flat := *g.Resolve(shape)
	parts := slices.Clone(flat.AllOf)
	for _, alternatives := range [][]*fakeaws.Shape{flat.OneOf, flat.AnyOf} {
		// AWS::AppStream::Application spells a tag in two ways, and trueup keys tags by one.
		if i := slices.IndexFunc(alternatives, func(s *fakeaws.Shape) bool { return s.Properties["TagKey"] != nil }); i > 0 {
			alternatives = alternatives[:i]
		}
		if len(alternatives) > 0 {
			parts = append(parts, alternatives[g.random.IntN(len(alternatives))])
		}
	}
	for _, part := range parts {
		part = g.flatten(part)
		if flat.Type == nil && flat.Properties == nil {
			part.Required = slices.Concat(flat.Required, part.Required)
			flat = *part
			continue
		}
		members := map[string]*fakeaws.Shape{}
		maps.Copy(members, part.Properties)
		maps.Copy(members, flat.Properties)
		flat.Properties, flat.Required = members, slices.Concat(flat.Required, part.Required)
		flat.Items = cmp.Or(flat.Items, part.Items)
		if flat.Enum == nil {
			flat.Enum = part.Enum
		}
	}
	return &flat
}

func (g generator) guess(shape *fakeaws.Shape, path fakeaws.Path, share float64) any {
	kind := "string"
	switch {
	case shape.Const != nil:
		return shape.Const
	case len(shape.Enum) > 0:
		return shape.Enum[g.random.IntN(len(shape.Enum))]
	case slices.Contains(shape.Type, "object"), len(shape.Type) == 0 && len(shape.Properties)+len(shape.PatternProperties) > 0:
		return g.object(shape, path, share)
	case len(shape.Type) > 0:
		kind = shape.Type[0]
	case shape.Items != nil:
		kind = "array"
	}
	switch kind {
	case "array":
		return g.list(shape, path)
	case "boolean":
		return g.random.IntN(2) == 0
	case "integer", "number":
		least := bound(shape.Minimum, min(1, bound(shape.Maximum, 1)))
		number := min(math.Ceil(max(least, -1e6))+float64(g.random.IntN(100)), bound(shape.Maximum, math.Inf(1)))
		return json.Number(strconv.FormatFloat(number, 'f', -1, 64))
	default:
		return g.text(shape)
	}
}

func bound(limit *float64, otherwise float64) float64 {
	return *cmp.Or(limit, &otherwise)
}

// text is random, so that no instance names another by chance.
func (g generator) text(shape *fakeaws.Shape) string {
	text := fmt.Sprintf("t%07x", g.random.Uint32()>>4)
	text += strings.Repeat("x", max(0, int(bound(shape.MinLength, 0))-len(text)))
	return text[:int(min(float64(len(text)), bound(shape.MaxLength, math.Inf(1))))]
}

func (g generator) list(shape *fakeaws.Shape, path fakeaws.Path) any {
	length := 1
	if len(path) < optionalDepth/2 {
		length += g.random.IntN(2)
	}
	list := []any{}
	for range int(min(max(float64(length), bound(shape.MinItems, 0)), bound(shape.MaxItems, math.Inf(1)))) {
		item := g.value(shape.Items, path.To(fakeaws.Each))
		if item == nil {
			return nil
		}
		list = append(list, item)
	}
	return list
}

func (g generator) object(shape *fakeaws.Shape, path fakeaws.Path, share float64) any {
	object := fakeaws.Properties{}
	if len(shape.Properties) == 0 {
		if patterns := slices.Sorted(maps.Keys(shape.PatternProperties)); len(patterns) > 0 {
			key := g.text(&fakeaws.Shape{})
			if value := g.value(shape.PatternProperties[patterns[0]], path.To(key)); value != nil {
				object[key] = value
			}
		} else if bound(shape.MaxProperties, 1) > 0 && *cmp.Or(shape.AdditionalProperties, new(true)) {
			object["Note"] = g.text(&fakeaws.Shape{})
		}
		return object
	}
	names := slices.Sorted(maps.Keys(shape.Properties))
	g.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		at := path.To(name)
		// Tags are what people set most, and a tag needs its key whatever the schema says.
		wanted := slices.Contains(shape.Required, name) || slices.Contains(tagKeys, name) || len(path) == 0 && name == g.TagProperty() && share > 0 ||
			g.WriteOnlyProperties.Cover(at) && g.random.Float64() < share ||
			g.random.Float64() < share || float64(len(object)) < bound(shape.MinProperties, 0)
		if !wanted || g.isOutput(at) {
			continue
		}
		if value := g.value(shape.Properties[name], at); value != nil {
			object[name] = value
		}
	}
	return object
}

func (g generator) isOutput(path fakeaws.Path) bool {
	return g.ReadOnlyProperties.Cover(path) || g.OnlyOutputs(path)
}

// change gives new values to up to two members of an object that an update may touch. It returns nil if there is none.
func (g generator) change(shape *fakeaws.Shape, path fakeaws.Path, object fakeaws.Properties) fakeaws.Properties {
	fixed := slices.Concat(g.CreateOnlyProperties, g.PrimaryIdentifier)
	members := g.flatten(shape).Properties
	names := slices.Sorted(maps.Keys(members))
	g.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })

	var changed fakeaws.Properties
	changes := 0
	for _, name := range names {
		at := path.To(name)
		holdsFixed := slices.ContainsFunc(fixed, func(p fakeaws.Path) bool { return p.Within(at) })
		for attempt := 0; attempt < attempts && changes < 2 && !fixed.Cover(at) && !g.isOutput(at); attempt++ {
			var value any
			if inner, isObject := object[name].(fakeaws.Properties); !holdsFixed {
				value = g.value(members[name], at)
			} else if isObject {
				if inner = g.change(members[name], at, inner); inner != nil {
					value = inner
				}
			}
			candidate := maps.Clone(object)
			candidate[name] = value
			isDefault := object[name] == nil && reflect.DeepEqual(value, cmp.Or(members[name].Default, g.Resolve(members[name]).Default))
			if value != nil && !isDefault && !reflect.DeepEqual(value, object[name]) && g.fits(shape, path, candidate) {
				object, changed = candidate, candidate
				changes++
				break
			}
		}
	}
	return changed
}
