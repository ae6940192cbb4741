package forma_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
)

var (
	mainFile = []string{"main.pkl"}
	endless  = box(`count = IntSeq(0, 9000000000000).fold(0, (sum, _) -> sum)`)
)

func TestEvaluatesAForma(t *testing.T) {
	result := evaluate(t, files{"infra/net work.pkl": header + `local main = new cloud.Network { label = "main"; cidr = "10/16" }
forma {
  new formae.Stack { label = "main"; description = "Shared"; autoReconcile = true }
  new formae.Stack { label = "empty" }
  new formae.Target { label = "prod"; config = new cloud.Config { region = "north"; access { roleName = "ci" } } }
  (main) { stack = "main" }
  new cloud.Subnet {
    label = "web"; stack = "main"
    networkId = main.res.id; cidr = "10/24"
    tags { new { key = "env"; value = 1 } }
  }
}`})

	assert.Equal(t, []model.Stack{{Name: "empty"}, {Name: "main", Description: "Shared", AutoReconcile: true}}, result.Stacks)
	target := &model.Target{Label: "prod", Plugin: "Cloud", Config: model.Object{
		"region": model.String("north"), "access": model.Object{"roleName": model.String("ci")},
	}}
	assert.Equal(t, []*model.Target{target}, result.Targets)
	assert.Equal(t, model.Position{File: "infra/net work.pkl", Line: 5}, labelled(t, result, "main", "main").Position)
	web := labelled(t, result, "main", "web")
	assert.Equal(t, target, web.Target)
	assert.Equal(t, 12, web.Position.Line)
	assert.Equal(t, model.Object{
		"NetworkId": networkID("main", "main"),
		"Cidr":      model.String("10/24"),
		"Tags":      model.List{model.Object{"Key": model.String("env"), "Value": model.Int(1)}},
	}, web.Properties)
}

func TestRunawayEvaluationsHarmNoOther(t *testing.T) {
	evaluator := newEvaluator(t, forma.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	var runaway sync.WaitGroup
	runaway.Go(func() {
		result, err := evaluator.Evaluate(ctx, endless.fs(), mainFile)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Nil(t, result)
	})
	healthy := func() {
		result, err := evaluator.Evaluate(t.Context(), box("").fs(), mainFile)
		require.NoError(t, err)
		assert.Len(t, result.Resources, 1)
	}
	healthy()
	cancel()
	runaway.Wait()
	healthy()
}

func TestCancellingAtAnyMomentIsAnErrorOrTheWholeForma(t *testing.T) {
	evaluator := newEvaluator(t, forma.Options{})
	for delay := time.Duration(0); delay < 60*time.Millisecond; delay += 3 * time.Millisecond {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		result, err := evaluator.Evaluate(ctx, box("").fs(), mainFile)
		cancel()
		if err == nil {
			assert.Len(t, result.Resources, 1)
		} else {
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		}
	}
}

func TestTimeIsBounded(t *testing.T) {
	result, err := newEvaluator(t, forma.Options{Timeout: time.Second}).Evaluate(t.Context(), endless.fs(), mainFile)
	assert.Contains(t, onlyProblem(t, result, err).Message, "time limit of 1s")
}

func TestMemoryIsBounded(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	greedy := box(`count = IntSeq(0, 2000).map((it) -> "\(it)".repeat(1000000)).length`)
	result, err := newEvaluator(t, forma.Options{MaxMemory: 400 << 20}).Evaluate(t.Context(), greedy.fs(), mainFile)
	problem := onlyProblem(t, result, err)
	assert.Contains(t, problem.Message, "memory limit of 400 MiB")
	assert.Equal(t, "main.pkl", problem.Position.File)
}

func TestTheNumberOfEntriesIsBounded(t *testing.T) {
	project := files{"main.pkl": plainForma("...List(" + stack("a") + ").repeat(100001)")}
	assert.Contains(t, refusal(t, project).Message, "limit of 100000 entries")
}

func TestAClosedEvaluatorRefuses(t *testing.T) {
	evaluator := newEvaluator(t, forma.Options{})
	require.NoError(t, evaluator.Close())
	_, err := evaluator.Evaluate(t.Context(), box("").fs(), mainFile)
	assert.ErrorContains(t, err, "closed")
}

func TestAProgramThatIsNotPklIsAnError(t *testing.T) {
	for _, program := range []string{"true", filepath.Join(t.TempDir(), "missing")} {
		_, err := newEvaluator(t, forma.Options{Pkl: program}).Evaluate(t.Context(), box("").fs(), mainFile)
		assert.ErrorContains(t, err, "starting "+program)
	}
}

func TestPklGetsNoEnvironment(t *testing.T) {
	t.Setenv("TRUEUP_SECRET_A", "private")
	program, err := forma.FindPkl()
	require.NoError(t, err)
	wrapper := filepath.Join(t.TempDir(), "pkl")
	script := fmt.Sprintf("#!/bin/sh\nexport -p >>\"$0.seen\"\nexec %q \"$@\"\n", program)
	require.NoError(t, os.WriteFile(wrapper, []byte(script), 0o700))

	_, err = newEvaluator(t, forma.Options{Pkl: wrapper}).Evaluate(t.Context(), box("").fs(), mainFile)
	require.NoError(t, err)
	seen, err := os.ReadFile(wrapper + ".seen")
	require.NoError(t, err)
	assert.NotContains(t, string(seen), "private")
}

func TestStockPklEvaluatesAForma(t *testing.T) {
	const project = "amends \"pkl:Project\"\n"
	const published = project + `package { name = "%s"; baseUri = "package://example.invalid/\(name)"; version = "1.0.0"
  packageZipUrl = "https://example.invalid/a.zip" }
`
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(folder, "formae"), forma.BasePackage()))
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata")))
	require.NoError(t, os.CopyFS(folder, files{
		"main.pkl":          withNetwork("text = id; dependsOn { net }")["main.pkl"],
		"PklProject":        project + `dependencies { ["formae"] = import("formae/PklProject"); ["cloud"] = import("cloud/PklProject") }`,
		"formae/PklProject": fmt.Sprintf(published, "formae"),
		"cloud/PklProject":  fmt.Sprintf(published, "cloud") + `dependencies { ["formae"] = import("../formae/PklProject") }`,
	}.fs()))
	program, err := forma.FindPkl()
	require.NoError(t, err)
	var output []byte
	for _, arguments := range [][]string{{"project", "resolve"}, {"eval", "main.pkl"}} {
		command := exec.CommandContext(t.Context(), program, arguments...)
		command.Dir = folder
		output, err = command.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	assert.Contains(t, string(output), `label = "box"`)
}

func TestFindPkl(t *testing.T) {
	program, err := forma.FindPkl()
	require.NoError(t, err)
	folder := filepath.Join(t.TempDir(), "my $tools = 1")
	link := filepath.Join(folder, "pkl")
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.Symlink(program, link))

	t.Setenv("PKL_EXEC", link)
	assert.Len(t, evaluate(t, box("")).Resources, 1)

	t.Setenv("PKL_EXEC", link+"-missing")
	_, err = forma.FindPkl()
	require.ErrorContains(t, err, "PKL_EXEC names no program")

	t.Setenv("PKL_EXEC", "")
	t.Setenv("PATH", folder)
	assert.Len(t, evaluate(t, box("")).Resources, 1)

	t.Setenv("PATH", "")
	_, err = forma.FindPkl()
	assert.ErrorContains(t, err, "github.com/apple/pkl/releases")
}

func TestFind(t *testing.T) {
	const amends = `amends "@formae/forma.pkl"`
	found, err := forma.Find(files{
		"a.pkl":                "\uFEFF// \"Licence\"\r\n/* more */ " + amends + "\r\n",
		"b/c.pkl":              "/// Docs\n@Deprecated { message = \"see http://x\" }\nopen module c\nextends\n  \"@formae/forma.pkl\"",
		"b/schemas/d.pkl":      amends,
		"commented.pkl":        "// " + amends + "\n/*\n" + amends + "\n*/",
		"imports.pkl":          `import "@formae/forma.pkl"`,
		"text.pkl":             "x = \"\"\"\n" + amends + "\n\"\"\"",
		"pickle.pkl":           "\x80\x04\x95",
		"notes.txt":            amends,
		"schemas/x/y.pkl":      amends,
		".cache/y.pkl":         amends,
		"b/node_modules/y.pkl": amends,
	}.fs())
	require.NoError(t, err)
	assert.Equal(t, []string{"a.pkl", "b/c.pkl", "b/schemas/d.pkl"}, found)

	found, err = forma.Find(files{}.fs())
	require.NoError(t, err)
	assert.Empty(t, found)
}

func BenchmarkEvaluate(b *testing.B) {
	const subnet = `new cloud.Subnet { label = "s%s"; networkId = main.res.id; cidr = "10.0.0.0/24"; tags { new { key = "n"; value = "%[1]s" } } }`
	for _, count := range []int{1000, 10000} {
		var written strings.Builder
		for i := range count {
			fmt.Fprintf(&written, subnet+"\n", strconv.Itoa(i))
		}
		loop := fmt.Sprintf("for (i in IntSeq(1, %d)) { %s }", count, fmt.Sprintf(subnet, `\(i)`))
		for _, way := range []struct{ name, entries string }{{"loop", loop}, {"written", written.String()}} {
			project := files{"main.pkl": inStack("app", "main\n"+way.entries) + `local main = new cloud.Network { label = "main" }`}.fs()
			b.Run(fmt.Sprintf("%s/%d", way.name, count), func(b *testing.B) {
				evaluator := newEvaluator(b, forma.Options{})
				for b.Loop() {
					result, err := evaluator.Evaluate(b.Context(), project, mainFile)
					require.NoError(b, err)
					require.Equal(b, count+1, len(result.Resources))
				}
			})
		}
	}
}
