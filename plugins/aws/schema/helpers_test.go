package schema_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
	"github.com/trueup-iac/trueup/plugins/aws/schema"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// registry holds schemas by the name of their type.
type registry map[string][]byte

func (r registry) TypeNames(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(r)), nil
}

func (r registry) Schema(_ context.Context, name string) ([]byte, error) {
	if r[name] == nil {
		return nil, resource.Errorf(resource.NotFound, "there is no type %q", name)
	}
	return r[name], nil
}

// with adds a manageable type. The body is the members of its schema, and may replace the handlers.
func (r registry) with(t *testing.T, name, body string) registry {
	members := map[string]any{"typeName": name, "handlers": json.RawMessage(`{"create":{},"read":{},"update":{},"delete":{},"list":{}}`)}
	require.NoError(t, json.Unmarshal([]byte("{"+body+"}"), &members))
	text, err := json.Marshal(members)
	require.NoError(t, err)
	r[name] = text
	return r
}

func (r registry) generate(t *testing.T, names ...string) *os.Root {
	project, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, project.Close()) })
	generator := source.Generator{
		Describers: []resource.Describer{schema.NewDescriber(r)},
		BuiltIn:    map[string]fs.FS{"formae": forma.BasePackage()},
	}
	_, err = generator.Generate(t.Context(), project, names)
	require.NoError(t, err)
	return project
}

// evaluate declares one resource of each type, with the given body and its type for a label.
func evaluate(t *testing.T, project *os.Root, file string, bodies map[string]string) map[string]*model.Resource {
	var imports, entries strings.Builder
	for i, name := range slices.Sorted(maps.Keys(bodies)) {
		module, class := source.Import(name)
		fmt.Fprintf(&imports, "import %q as m%d\n", module, i)
		fmt.Fprintf(&entries, "new m%d.%s { label = %q\n%s\n}\n", i, class, name, bodies[name])
	}
	require.NoError(t, project.WriteFile(file, fmt.Appendf(nil, `amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@aws/aws.pkl"
%s
forma {
new formae.Stack { label = "all" }
new formae.Target { label = "prod"; config = new aws.Config { region = "us-east-1" } }
%s}`, &imports, &entries), 0o600))
	evaluator := forma.NewEvaluator(forma.Options{})
	defer func() { require.NoError(t, evaluator.Close()) }()
	declared, err := evaluator.Evaluate(t.Context(), project.FS(), []string{file})
	require.NoError(t, err)
	byType := map[string]*model.Resource{}
	for _, r := range declared.Resources {
		byType[r.Address.Type] = r
	}
	require.Len(t, byType, len(bodies))
	return byType
}

// along returns the hints on the way to a path such as A/B, passing through lists. It stops at a field that has none.
func along(s *model.Schema, path string) (hints []*model.Hint, complete bool) {
	at := s.Root()
	for step := range strings.SplitSeq(strings.ReplaceAll(strings.TrimPrefix(path, "/properties/"), "/*", ""), "/") {
		for at.Element != nil && at.Shape == "" {
			at = at.Elements()
		}
		if at.Fields()[step] == nil {
			return hints, false
		}
		at = at.Field(step)
		hints = append(hints, at.Hint)
	}
	return hints, true
}
