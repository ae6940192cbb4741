package aws

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/rig"
)

// account is a project and the stand-in that it manages.
type account struct {
	*rig.Project
	t     *testing.T
	cloud *fakeaws.Server
	// printed gathers the output of every run.
	printed strings.Builder
}

func newAccount(t *testing.T) *account {
	t.Helper()
	t.Parallel()
	a := &account{Project: rig.NewProject(t), t: t, cloud: fakeaws.Start(t, fakeaws.Config{Types: fakeaws.RealSchemas(t), SystemTags: true})}
	a.Env = a.cloud.Env()
	return a
}

// forma returns a forma of one stack on one target that imports the given modules, such as "ec2/vpc".
func forma(modules, members string) string {
	code := "amends \"@formae/forma.pkl\"\nimport \"@formae/formae.pkl\"\nimport \"@aws/aws.pkl\"\n"
	for module := range strings.FieldsSeq(modules) {
		code += "import \"@aws/" + module + ".pkl\"\n"
	}
	return code + `forma {
		new formae.Stack { label = "app" }
		new formae.Target { label = "prod"; config = new aws.Config { region = "us-east-1" } }
		` + members + "\n}\n"
}

// declare writes main.pkl and generates the schemas that it lacks.
func (a *account) declare(modules, members string) {
	a.t.Helper()
	a.Write("main.pkl", forma(modules, members))
	a.MustRun("schema")
}

type document struct {
	Changes []struct {
		Address, Action string
		Resent          []string
	}
	Drift []struct{ Address, Path string }
}

// actions returns lines such as "create VPC/main".
func (d document) actions() []string {
	var lines []string
	for _, change := range d.Changes {
		lines = append(lines, change.Action+" "+change.Address[strings.LastIndex(change.Address, "::")+2:])
	}
	return lines
}

func (a *account) run(status int, args ...string) rig.Result {
	a.t.Helper()
	result := a.Run(args...)
	a.printed.WriteString(result.Stdout + result.Stderr)
	require.Equal(a.t, status, result.Status, result.String())
	return result
}

func (a *account) json(status int, args ...string) document {
	a.t.Helper()
	var parsed document
	require.NoError(a.t, json.Unmarshal([]byte(a.run(status, append(args, "--output", "json")...).Stdout), &parsed))
	return parsed
}

// apply applies the project, and requires that a second simulation is empty.
func (a *account) apply(flags ...string) document {
	a.t.Helper()
	a.cloud.ClearCalls()
	applied := a.json(0, append([]string{"apply", "--yes"}, flags...)...)
	a.run(0, "simulate", "--detailed-exitcode")
	return applied
}

// mutations returns the calls of the last apply, such as "Delete SecurityGroup".
func (a *account) mutations() []string {
	var lines []string
	for _, call := range a.cloud.Mutations() {
		lines = append(lines, strings.TrimSuffix(call.Operation, "Resource")+" "+call.TypeName[strings.LastIndex(call.TypeName, ":")+1:])
	}
	return lines
}
