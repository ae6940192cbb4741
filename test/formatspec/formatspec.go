// Package formatspec holds stored types to the specification of the state format.
package formatspec

import (
	"encoding"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var quoted = regexp.MustCompile("`([^`]+)`")

// Text returns the specification, for a test that runs one folder below the root.
func Text(t *testing.T) string {
	var text strings.Builder
	for _, page := range []string{"state-format.md", "state-notes.md"} {
		content, err := os.ReadFile(filepath.Join("..", "docs", page))
		require.NoError(t, err)
		text.Write(content)
	}
	return text.String()
}

// Check requires that each struct that the types reach has a JSON name for every stored field, and that the
// specification has an object with exactly those names.
func Check(t *testing.T, types ...reflect.Type) {
	specified, seen := objectsIn(Text(t)), map[reflect.Type]bool{}
	for len(types) > 0 {
		next := types[0]
		types = types[1:]
		if seen[next] || next.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
			continue
		}
		seen[next] = true
		if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, next.Kind()) {
			types = append(types, next.Elem())
		}
		if next.Kind() != reflect.Struct {
			continue
		}
		var names []string
		for field := range next.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && (field.IsExported() || field.Anonymous) {
				assert.NotEmpty(t, name, "%s.%s would be stored under its Go name", next, field.Name)
				names, types = append(names, name), append(types, field.Type)
			}
		}
		slices.Sort(names)
		assert.True(t, slices.ContainsFunc(specified, func(fields []string) bool { return slices.Equal(fields, names) }),
			"no object in the specification has just the fields of %s: %q", next, names)
	}
}

// objectsIn returns the sorted fields of each object in the tables that start with the columns Object and Field.
func objectsIn(text string) (objects [][]string) {
	inTable := false
	for line := range strings.Lines(text) {
		cells := strings.Split(line, "|")
		switch {
		case len(cells) < 4:
			inTable = false
		case strings.HasPrefix(line, "| Object | Field |"):
			inTable = true
		case inTable:
			if strings.TrimSpace(cells[1]) != "" {
				objects = append(objects, nil)
			}
			last := &objects[len(objects)-1]
			for _, match := range quoted.FindAllStringSubmatch(cells[2], -1) {
				*last = append(*last, match[1])
			}
			slices.Sort(*last)
		}
	}
	return objects
}
