package forma_test

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
)

// header has four lines, so a test's own code starts on line 5.
const header = `amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@cloud/cloud.pkl"

`

const prodTarget = `new formae.Target { label = "prod"; config = new cloud.Config { region = "north" } }`

type files map[string]string

// inStack returns a forma whose one stack holds the entries, which start on line 6.
func inStack(stack, entries string) string {
	return header + `forma { new formae.Stack { label = "` + stack + `" }; ` + prodTarget + "\n" + entries + "\n}\n"
}

// box returns a project with one resource, on line 6.
func box(body string) files {
	return files{"main.pkl": inStack("app", `new cloud.Box { label = "box"; `+body+` }`)}
}

func (f files) fs() fs.FS {
	project := fstest.MapFS{}
	for name, text := range f {
		project[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return project
}

func newEvaluator(t testing.TB, options forma.Options) *forma.Evaluator {
	t.Helper()
	options.Packages = map[string]fs.FS{"cloud": os.DirFS("testdata/cloud")}
	evaluator := forma.NewEvaluator(options)
	t.Cleanup(func() { require.NoError(t, evaluator.Close()) })
	return evaluator
}

func try(t testing.TB, project fs.FS) (*model.Forma, error) {
	t.Helper()
	names, err := forma.Find(project)
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return newEvaluator(t, forma.Options{}).Evaluate(t.Context(), project, names)
}

func evaluate(t testing.TB, project files) *model.Forma {
	t.Helper()
	result, err := try(t, project.fs())
	require.NoError(t, err)
	return result
}

func onlyProblem(t *testing.T, result *model.Forma, err error) model.Problem {
	t.Helper()
	var problems model.Problems
	require.ErrorAs(t, err, &problems)
	require.Nil(t, result)
	require.Len(t, problems, 1)
	return problems[0]
}

func refusal(t *testing.T, project files) model.Problem {
	t.Helper()
	result, err := try(t, project.fs())
	return onlyProblem(t, result, err)
}

func labelled(t *testing.T, result *model.Forma, stack, label string) *model.Resource {
	t.Helper()
	for _, resource := range result.Resources {
		if resource.Address.Stack == stack && resource.Address.Label == label {
			return resource
		}
	}
	require.FailNow(t, "no such resource", "%s in %s", label, stack)
	return nil
}

func network(stack, label string) model.Address {
	return model.Address{Stack: stack, Type: "Cloud::Net::Network", Label: label}
}

func networkID(stack, label string) model.Reference {
	return model.Reference{Address: network(stack, label), Property: "NetworkID"}
}
