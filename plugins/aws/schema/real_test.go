package schema_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
	"github.com/trueup-iac/trueup/plugins/aws/schema"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// published is what a CloudFormation schema says, read apart from the code under test.
type published struct {
	TypeName             string
	Properties, Handlers map[string]json.RawMessage

	CreateOnlyProperties, ConditionalCreateOnlyProperties, WriteOnlyProperties, ReadOnlyProperties []string
}

func realSchemas(t *testing.T) registry {
	folder := os.Getenv("TRUEUP_TEST_DATA")
	if folder == "" {
		t.Skip("TRUEUP_TEST_DATA is not set")
	}
	file, err := os.Open(filepath.Join(folder, "cloudformation-schemas.tar.gz"))
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	all := registry{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		if strings.HasSuffix(header.Name, ".json") {
			data, err := io.ReadAll(archive)
			require.NoError(t, err)
			var named struct{ TypeName string }
			require.NoError(t, json.Unmarshal(data, &named))
			all[named.TypeName] = data
		}
	}
}

func TestEveryManageableTypeEvaluates(t *testing.T) {
	all := realSchemas(t)
	describer := schema.NewDescriber(all)
	types := map[string]*resource.Type{}
	for name := range all {
		described, err := describer.Describe(t.Context(), name)
		if resource.CodeOf(err) != resource.Invalid {
			require.NoError(t, err)
			types[name] = described
			continue
		}
		for _, advised := range regexp.MustCompile(`AWS::\w+::\w+`).FindAllString(err.Error(), -1) {
			_, err := describer.Describe(t.Context(), advised)
			assert.True(t, err == nil || advised == name, "%s is advised for %s", advised, name)
		}
	}
	require.Len(t, types, 1484)
	names := slices.Sorted(maps.Keys(types))
	project := all.generate(t, names...)

	for batch := range slices.Chunk(names, 200) {
		t.Run(batch[0], func(t *testing.T) {
			t.Parallel()
			bodies := map[string]string{}
			for _, name := range batch {
				module, class := source.Import(name)
				text, err := project.ReadFile("schemas/" + module[1:])
				require.NoError(t, err)
				bodies[name] = requiredProperties(string(text), class)
			}
			for name, declared := range evaluate(t, project, strings.ReplaceAll(batch[0], ":", "")+".pkl", bodies) {
				var facts published
				require.NoError(t, json.Unmarshal(all[name], &facts))
				checkFlags(t, declared.Schema, facts)
				checkRelatives(t, declared.Schema, types)
			}
		})
	}
}

var requiredProperty = regexp.MustCompile("(?m)^  (?:hidden )?([\\w`]+): (.*[^?\n])$")

// requiredProperties fills in what a class demands. A secret stands for every value, so a reference has to fit there.
func requiredProperties(module, class string) string {
	_, body, _ := strings.Cut(module, "\nopen class "+class+" ")
	if strings.HasPrefix(body, "{}") {
		return ""
	}
	body, _, _ = strings.Cut(body, "\n}")
	var filled strings.Builder
	for _, match := range requiredProperty.FindAllStringSubmatch(body, -1) {
		name, declared := match[1], match[2]
		switch {
		case name == "res" || declared == "Null":
		case strings.Contains(module, "\nopen class "+declared+" "):
			fmt.Fprintf(&filled, "%s {\n%s}\n", name, requiredProperties(module, declared))
		default:
			fmt.Fprintf(&filled, "%s = formae.secret(\"ANY\")\n", name)
		}
	}
	return filled.String()
}

func checkFlags(t *testing.T, s *model.Schema, facts published) {
	assert.ElementsMatch(t, slices.Collect(maps.Keys(facts.Properties)), slices.Collect(maps.Keys(s.Fields)), s.Type)
	_, updatable := facts.Handlers["update"]
	for flag, rule := range map[string]struct {
		paths []string
		holds func(*model.Hint) bool
	}{
		"create-only": {facts.CreateOnlyProperties, func(h *model.Hint) bool { return h.CreateOnly || h.ReadOnly }},
		"may-replace": {facts.ConditionalCreateOnlyProperties, func(h *model.Hint) bool { return h.MayReplace || h.CreateOnly || h.ReadOnly }},
		"write-only":  {facts.WriteOnlyProperties, func(h *model.Hint) bool { return h.WriteOnly || h.ReadOnly }},
		"read-only":   {facts.ReadOnlyProperties, func(h *model.Hint) bool { return h.ReadOnly }},
	} {
		for _, path := range rule.paths {
			// Some schemas list paths that they do not define.
			if hints, complete := along(s, path); complete {
				assert.True(t, slices.ContainsFunc(hints, rule.holds), "%s %s is %s", s.Type, path, flag)
			}
		}
	}
	lists := func(paths []string, path string) bool {
		return slices.ContainsFunc(paths, func(listed string) bool {
			return strings.HasPrefix(strings.ReplaceAll(listed, "/*", "")+"/", path+"/")
		})
	}
	var check func(at model.Cursor, path string, depth int)
	check = func(at model.Cursor, path string, depth int) {
		for at.Element != nil && at.Shape == "" {
			at = at.Elements()
		}
		for name, hint := range at.Fields() {
			path := path + "/" + name
			createOnly := lists(facts.CreateOnlyProperties, path) || !updatable && depth == 0
			if hint.CreateOnly && !createOnly || hint.WriteOnly && !lists(facts.WriteOnlyProperties, path) ||
				hint.ReadOnly && !lists(facts.ReadOnlyProperties, path) {
				t.Errorf("%s %s has a flag that its schema does not give it: %+v", s.Type, path, hint)
			}
			if !updatable && depth == 0 && !hint.ReadOnly {
				assert.True(t, hint.CreateOnly, "%s %s cannot be updated", s.Type, path)
			}
			if depth < 4 && !hint.ReadOnly {
				check(at.Field(name), path, depth+1)
			}
		}
	}
	check(s.Root(), "/properties", 0)
}

// checkRelatives requires that the types and properties which a schema names exist.
func checkRelatives(t *testing.T, s *model.Schema, types map[string]*resource.Type) {
	for _, param := range s.ListParams {
		require.Contains(t, types, s.Parent, s.Type)
		assert.Contains(t, s.Fields, param.ListParameter, s.Type)
		assert.True(t, slices.ContainsFunc(types[s.Parent].Fields, func(f resource.Field) bool { return f.Name == param.ParentProperty }), s.Type)
	}
	for _, hint := range s.Fields {
		for _, child := range hint.AttachedBy {
			assert.NotNil(t, types[child], s.Type)
		}
	}
}
