package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/rig"
)

const imports = `import "@formae/formae.pkl"
import "@local/fs.pkl"
`

// forma returns a file that declares one stack with the given entries.
func forma(stack string, entries ...string) string {
	return fmt.Sprintf(`amends "@formae/forma.pkl"
%s
forma {
  new formae.Stack { label = %q }
  new formae.Target { label = "here"; config = new fs.Config {} }
  %s
}
`, imports, stack, strings.Join(entries, "\n  "))
}

// file declares LABEL.txt in the root.
func file(label, content string) string {
	return fmt.Sprintf(`new fs.File { label = %q; name = "%s.txt"; content = %q }`, label, label, content)
}

// site declares a directory with one page in it.
func site(directory, content string) string {
	return fmt.Sprintf(`local dir = new fs.Directory { label = "dir"; name = %q }
  dir
  new fs.File { label = "page"; name = "index.html"; directory = dir.res.path; content = %q }`, directory, content)
}

// envFile declares app.env with the given NAME=VALUE pairs.
func envFile(pairs ...string) string {
	var variables strings.Builder
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&variables, "new { key = %q; value = %q }; ", name, value)
	}
	return `new fs.EnvFile { label = "env"; name = "app.env"; variables { ` + strings.TrimSuffix(variables.String(), "; ") + ` } }`
}

type project struct {
	*rig.Project
	t *testing.T
}

// newProject also marks the test as parallel, since projects share nothing.
func newProject(t *testing.T) project {
	t.Parallel()
	return project{rig.NewProject(t), t}
}

// declare writes main.pkl with the stack "app".
func (p project) declare(entries ...string) { p.Write("main.pkl", forma("app", entries...)) }

// document is what a script reads from `--output json`.
type document struct {
	Status    int `json:"-"`
	NoStateAt string
	Changes   []struct {
		Address    model.Address
		Action     string
		Cause      struct{ Reason, Via string }
		Properties []struct {
			Path          string
			Before, After json.RawMessage
		}
	}
	Drift []struct {
		ID, Path, Kind string
		Address        model.Address
		Patched        bool
		Decision       string
		Recorded, Live json.RawMessage
		Commands       struct{ Absorb, Revert string }
	}
	Edits    []struct{ File, Diff string }
	Guidance []struct {
		Address             model.Address
		Reason, Instruction string
	}
	Written []string
	Outcome *struct {
		Succeeded bool
		Stacks    []struct {
			Name, Result string
			Failures     []model.Failure
			Skipped      []model.Address
		}
	}
	Resources []struct{ Stack, Label, NativeID string }
	Warnings  []model.Warning
	Errors    model.Problems
}

// json runs a command, and requires that it prints exactly one document in which no list is null or missing.
func (p project) json(args ...string) document {
	p.t.Helper()
	result := p.Run(append(args, "--output", "json")...)
	d := document{Status: result.Status}
	require.NoError(p.t, json.Unmarshal([]byte(result.Stdout), &d), result)
	require.True(p.t, d.Changes != nil && d.Drift != nil && d.Warnings != nil && d.Errors != nil, result)
	require.Equal(p.t, result.Status == 1, len(d.Errors) > 0, result)
	return d
}

// actions lists the changes as "action stack/label".
func (d document) actions() []string {
	var actions []string
	for _, change := range d.Changes {
		actions = append(actions, change.Action+" "+change.Address.Stack+"/"+change.Address.Label)
	}
	return actions
}

// managed lists the inventory as "stack/label".
func (p project) managed(args ...string) []string {
	p.t.Helper()
	d := p.json(append([]string{"inventory"}, args...)...)
	require.NotNil(p.t, d.Resources, d.Errors)
	var names []string
	for _, resource := range d.Resources {
		names = append(names, resource.Stack+"/"+resource.Label)
	}
	return names
}

// apply applies, requires success, and requires that a second simulation is empty.
func (p project) apply(args ...string) document {
	p.t.Helper()
	d := p.json(append([]string{"apply", "--yes"}, args...)...)
	require.Zero(p.t, d.Status, "%v %+v", d.Errors, d.Outcome)
	p.requireSettled(args...)
	return d
}

func (p project) requireSettled(args ...string) {
	p.t.Helper()
	p.MustRun(append([]string{"simulate", "--detailed-exitcode"}, args...)...)
}

// tree returns everything in the project, state included.
func (p project) tree() map[string]string {
	p.t.Helper()
	tree := map[string]string{}
	require.NoError(p.t, fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		tree[name] = ""
		if err == nil && entry.Type().IsRegular() {
			tree[name] = p.Read(name)
		}
		return err
	}))
	return tree
}
