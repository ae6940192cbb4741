package awstypes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/source"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
)

// forma writes instances as a person would, with the generated classes.
func (b batch) forma(declared map[string]fakeaws.Properties) string {
	var imports, entries strings.Builder
	for i, name := range slices.Sorted(maps.Keys(declared)) {
		described, err := b.describer.Describe(b.t.Context(), name)
		require.NoError(b.t, err)
		module, class := source.Import(name)
		w := newWriter(fmt.Sprint("type", i), b.project.Read("schemas/"+strings.TrimPrefix(module, "@")))
		fmt.Fprintf(&imports, "import %q as %s\n", module, w.alias)
		fmt.Fprintf(&entries, "  new %s.%s { label = \"r%d\"; %s }\n", w.alias, class, i,
			w.members(described.Fields, w.resourceNames, declared[name]))
	}
	return fmt.Sprintf(`amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@aws/aws.pkl"
%s
forma {
  new formae.Stack { label = "all" }
  new formae.Target { label = "cloud"; config = new aws.Config { region = %q } }
%s}
`, &imports, fakeaws.Region, &entries)
}

// writer spells properties as one generated module does.
type writer struct {
	alias                   string
	resourceNames, allNames []string
}

var (
	declaration = regexp.MustCompile("(?m)^  (?:hidden )?`?(\\w+)`?: ")
	punctuation = regexp.MustCompile(`[^A-Za-z0-9]`)
)

func newWriter(alias, module string) writer {
	declared := func(text string) (names []string) {
		for _, match := range declaration.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return names
	}
	resourceClass, _, _ := strings.Cut(module, "local self = this")
	return writer{alias, declared(resourceClass), declared(module)}
}

// spell finds a property's name in Pkl. It differs in the case of its first letters, or has a suffix if it is taken.
func spell(names []string, property string) string {
	property = punctuation.ReplaceAllString(property, "")
	for _, wanted := range []string{property, property + "Value", "Value" + property} {
		alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.EqualFold(name, wanted) })
		for from := range len(wanted) + 1 {
			if i := slices.IndexFunc(alike, func(name string) bool { return name[from:] == wanted[from:] }); i >= 0 {
				return alike[i]
			}
		}
	}
	return property
}

func (w writer) members(fields []resource.Field, names []string, object fakeaws.Properties) string {
	var members []string
	for _, property := range slices.Sorted(maps.Keys(object)) {
		var field resource.Field
		if i := slices.IndexFunc(fields, func(f resource.Field) bool { return f.Name == property }); i >= 0 {
			field = fields[i]
		}
		value := object[property]
		// Half of the documents are written as JSON text.
		if _, isObject := value.(fakeaws.Properties); isObject && field.Hint.IsDocument() && len(property)%2 == 0 {
			value = literal(value)
		}
		members = append(members, w.member("`"+spell(names, property)+"`", field.Value, value))
	}
	return strings.Join(members, "; ")
}

func (w writer) member(name string, declared resource.Value, value any) string {
	text := w.expression(declared, value)
	if body, amends := strings.CutPrefix(text, "new {"); amends {
		return name + " {" + body
	}
	return name + " = " + text
}

func (w writer) expression(declared resource.Value, value any) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		list, class := alternative(declared, "Listing ", resource.List)
		if class != "" && list.Element.Object != nil {
			class = fmt.Sprintf("Listing<%s.%s> ", w.alias, list.Element.Object.Name)
		}
		for _, item := range value {
			parts = append(parts, w.expression(*list.Element, item))
		}
		return "new " + class + "{ " + strings.Join(parts, "; ") + " }"
	case fakeaws.Properties:
		object, class := alternative(declared, "Dynamic ", resource.Structure, resource.Map, resource.FreeObject)
		if mapping, named := alternative(declared, "Mapping ", resource.Map); mapping.Kind == resource.Map && !fillsClass(value, object) {
			object, class = mapping, named
		}
		if object.Kind == resource.Structure {
			return "new { " + w.members(object.Object.Fields, w.allNames, value) + " }"
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := "`" + key + "`"
			if object.Kind == resource.Map {
				name = "[" + literal(key) + "]"
			}
			parts = append(parts, w.member(name, *object.Element, value[key]))
		}
		return "new " + class + "{ " + strings.Join(parts, "; ") + " }"
	default:
		return literal(value)
	}
}

func fillsClass(object fakeaws.Properties, declared resource.Value) bool {
	return declared.Object != nil && slices.ContainsFunc(declared.Object.Fields, func(f resource.Field) bool { return object[f.Name] != nil })
}

// alternative picks the member of a union that is of one of the kinds. The class has to be named unless that is the first.
func alternative(declared resource.Value, named string, kinds ...resource.Kind) (chosen resource.Value, class string) {
	members := declared.Members
	if declared.Kind != resource.Union {
		members = []resource.Value{declared}
	}
	i := slices.IndexFunc(members, func(member resource.Value) bool { return slices.Contains(kinds, member.Kind) })
	if i != 0 {
		class = named
	}
	if i >= 0 {
		chosen = members[i]
	}
	chosen.Element = cmp.Or(chosen.Element, &resource.Value{})
	return chosen, class
}

// literal is JSON, whose scalars are also Pkl's as long as no character needs a \u escape.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}
