package forma

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

const quotedText = `"(?:[^"\\]|\\.)*"`

var (
	// pathStep finds a name, a quoted name in brackets, or anything else in brackets.
	pathStep = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[\s*(` + quotedText + `)\s*\]|\[((?:` + quotedText + `|[^\]"])+)\])`)
	keyPart  = regexp.MustCompile(`^\s*([^=,]+?)\s*=\s*(` + quotedText + `|[^,"]*?)\s*(?:,|$)`)

	errPathSyntax = errors.New(`write a path like spec.replicas, tags[key=deploy], steps[0] or labels["a.b"]`)
)

// parsePath reads a path that is written with Pkl names or the plugin's, and checks it against the schema.
func parsePath(schema *model.Schema, text string) (model.Path, error) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") {
		text = "." + text
	}
	var path model.Path
	for cursor := schema.Root(); text != ""; {
		match := pathStep.FindStringSubmatch(text)
		if match == nil {
			return nil, errPathSyntax
		}
		var step model.Step
		var err error
		if selector := match[3]; selector != "" {
			step, err = selectorStep(cursor, selector)
		} else {
			step, err = fieldStep(cursor, strings.TrimSpace(match[1])+match[2])
		}
		if err != nil {
			return nil, err
		}
		path, cursor, text = append(path, step), cursor.Step(step), text[len(match[0]):]
	}
	return path, nil
}

func unquote(text string) (string, error) {
	if !strings.HasPrefix(text, `"`) {
		return text, nil
	}
	text, err := strconv.Unquote(text)
	if err != nil {
		return "", errPathSyntax
	}
	return text, nil
}

func fieldStep(cursor model.Cursor, written string) (model.Step, error) {
	name, err := unquote(written)
	switch {
	case err != nil:
		return model.Step{}, err
	case cursor.Fields() != nil:
		field, ok := fieldNamed(cursor.Fields(), name)
		if !ok {
			return model.Step{}, fmt.Errorf("the schema has no property %s there", name)
		}
		return model.Step{Field: field}, nil
	case cursor.Kind == model.KindMap || cursor.Kind == "" && cursor.Element == nil || cursor.IsDocument():
		return model.Step{Field: name}, nil
	}
	return model.Step{}, fmt.Errorf("the schema has no property %s there: the value before it is not an object", name)
}

func selectorStep(cursor model.Cursor, selector string) (model.Step, error) {
	if index, err := strconv.ParseUint(strings.TrimSpace(selector), 10, 31); err == nil {
		if cursor.Collection != model.Array {
			return model.Step{}, errors.New("only an element of an Array has a position")
		}
		return model.Step{Position: int(index) + 1}, nil
	}
	if cursor.Collection != model.EntitySet {
		return model.Step{}, errors.New("only an element of an EntitySet has a key")
	}
	key := model.Object{}
	for selector != "" {
		match := keyPart.FindStringSubmatch(selector)
		if match == nil {
			return model.Step{}, errPathSyntax
		}
		name, _ := fieldNamed(cursor.Elements().Fields(), match[1])
		text, err := unquote(match[2])
		if err != nil {
			return model.Step{}, err
		}
		if key[name], err = keyValue(cursor.Elements().Field(name).Kind, text); err != nil {
			return model.Step{}, err
		}
		selector = selector[len(match[0]):]
	}
	if !slices.Equal(key.Names(), slices.Sorted(slices.Values(cursor.IndexFields))) {
		return model.Step{}, fmt.Errorf("its elements are identified by %s", strings.Join(cursor.IndexFields, " and "))
	}
	return model.Step{Key: key}, nil
}

// keyValue gives a key the type of its field, since 80 and "80" are different keys.
func keyValue(kind model.Kind, text string) (model.Value, error) {
	if kind != model.KindNumber && kind != model.KindBool {
		return model.String(text), nil
	}
	value, err := model.ParseJSON([]byte(text))
	_, isNumber := value.(model.Number)
	_, isBool := value.(model.Bool)
	if err != nil || isNumber != (kind == model.KindNumber) || isBool != (kind == model.KindBool) {
		return nil, fmt.Errorf("%q is not a %s", text, kind)
	}
	return value, nil
}
