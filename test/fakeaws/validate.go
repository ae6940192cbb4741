package fakeaws

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"
)

// Validator checks values against the shapes of one type.
type Validator struct {
	Type           *Type
	IgnorePatterns bool
	// trusted are the paths whose values the cloud made itself.
	trusted Paths
}

// Check returns the first way in which the value at a path breaks its shape.
func (v Validator) Check(shape *Shape, path Path, value any) error {
	if v.trusted.Cover(path) {
		return nil
	}
	shape = v.Type.Resolve(shape)
	kind := kindOf(value)
	if len(shape.Type) > 0 && !slices.Contains(shape.Type, kind) && (kind != "integer" || !slices.Contains(shape.Type, "number")) {
		return fmt.Errorf("#%s: expected type: %v, found: %s", path, shape.Type, kind)
	}
	same := func(allowed any) bool { return encode(allowed) == encode(value) }
	if shape.Enum != nil && !slices.ContainsFunc(shape.Enum, same) || shape.Const != nil && !same(shape.Const) {
		return fmt.Errorf("#%s: %v is not a valid enum value", path, value)
	}
	if err := v.checkContent(shape, path, value); err != nil {
		return err
	}
	return v.checkAlternatives(shape, path, value)
}

func (v Validator) checkContent(shape *Shape, path Path, value any) error {
	switch value := value.(type) {
	case string:
		if !v.IgnorePatterns && !matches(shape.Pattern, value) {
			return fmt.Errorf("#%s: string [%s] does not match pattern %s", path, value, shape.Pattern)
		}
		return within(path, "length", float64(utf8.RuneCountInString(value)), shape.MinLength, shape.MaxLength)
	case json.Number:
		number, _ := value.Float64()
		return within(path, "value", number, shape.Minimum, shape.Maximum)
	case []any:
		return v.checkList(shape, path, value)
	case Properties:
		return v.checkObject(shape, path, value)
	}
	return nil
}

func (v Validator) checkList(shape *Shape, path Path, list []any) error {
	seen := map[string]bool{}
	for _, item := range list {
		if err := v.Check(shape.Items, path.To(Each), item); err != nil {
			return err
		}
		if shape.UniqueItems {
			text := encode(item)
			if seen[text] {
				return fmt.Errorf("#%s: array items are not unique", path)
			}
			seen[text] = true
		}
	}
	return within(path, "item count", float64(len(list)), shape.MinItems, shape.MaxItems)
}

func (v Validator) checkObject(shape *Shape, path Path, object Properties) error {
	required := slices.Clone(shape.Required)
	for _, name := range sortedKeys(object) {
		member := v.Type.member(shape, name)
		if member == nil && shape.AdditionalProperties != nil && !*shape.AdditionalProperties {
			if !v.IgnorePatterns || len(shape.PatternProperties) == 0 {
				return fmt.Errorf("#%s: extraneous key [%s] is not permitted", path, name)
			}
		}
		if err := v.Check(member, path.To(name), object[name]); err != nil {
			return err
		}
		companions, _ := shape.Dependencies[name].([]any)
		for _, companion := range companions {
			required = append(required, fmt.Sprint(companion))
		}
	}
	for _, name := range required {
		if _, found := object[name]; !found && !v.Type.ReadOnlyProperties.Cover(path.To(name)) {
			return fmt.Errorf("#%s: required key [%s] not found", path, name)
		}
	}
	return within(path, "property count", float64(len(object)), shape.MinProperties, shape.MaxProperties)
}

func (v Validator) checkAlternatives(shape *Shape, path Path, value any) error {
	fitting := func(shapes []*Shape) (count int) {
		for _, alternative := range shapes {
			if v.Check(alternative, path, value) == nil {
				count++
			}
		}
		return count
	}
	if fitting(shape.AllOf) < len(shape.AllOf) || len(shape.AnyOf) > 0 && fitting(shape.AnyOf) == 0 {
		return fmt.Errorf("#%s: too few subschemas matched", path)
	}
	// Where a resource is named by one of two properties, the cloud may have filled in the other.
	filledIn := len(path) == 0 && v.trusted != nil
	if count := fitting(shape.OneOf); len(shape.OneOf) > 0 && (count == 0 || count > 1 && !filledIn) {
		return fmt.Errorf("#%s: %d subschemas matched instead of one", path, count)
	}
	return nil
}

func within(path Path, what string, number float64, least, most *float64) error {
	if least != nil && number < *least {
		return fmt.Errorf("#%s: expected minimum %s: %v, found: %v", path, what, *least, number)
	}
	if most != nil && number > *most {
		return fmt.Errorf("#%s: expected maximum %s: %v, found: %v", path, what, *most, number)
	}
	return nil
}

func kindOf(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if number, _ := value.Float64(); number == math.Trunc(number) {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	case Properties:
		return "object"
	default:
		return "null"
	}
}

var compiledPatterns sync.Map

// matches accepts any text for a pattern in a dialect that Go cannot compile.
func matches(pattern, text string) bool {
	cached, found := compiledPatterns.Load(pattern)
	if !found {
		cached, _ = regexp.Compile(pattern)
		compiledPatterns.Store(pattern, cached)
	}
	compiled := cached.(*regexp.Regexp)
	return compiled == nil || compiled.MatchString(text)
}
