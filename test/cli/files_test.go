package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

func TestFileSavedOnWindowsIsTheSameFile(t *testing.T) {
	p := newProject(t)
	code := forma("app", "new fs.File { label = \"a\"; name = \"a.txt\"; content = \"\"\"\none\ntwo\n\"\"\" }")
	p.Write("main.pkl", "\uFEFF"+strings.ReplaceAll(code, "\n", "\r\n"))
	p.apply()
	require.Equal(t, "one\ntwo", p.Read("a.txt"))

	p.Write("main.pkl", code)
	p.requireSettled()
}

func TestFoldersWithSpaces(t *testing.T) {
	p := newProject(t)
	p.Dir = p.Path("my infra #1 100%")
	p.Write("team a/main forma.pkl", forma("app", site("my site", "hello")))

	p.apply()
	p.requireSettled("./team a/main forma.pkl", p.Path("team a/main forma.pkl"))
	require.Equal(t, "hello", p.Read("my site/index.html"))
}

func TestFilesOutsideTheWorkingFolder(t *testing.T) {
	p := newProject(t)
	code := rig.NewProject(t)
	code.Write("greeting.txt", "hello")
	code.Write("a/main.pkl", forma("a", `new fs.File { label = "a"; name = "a.txt"; content = read("../greeting.txt").text }`))
	code.Write("b/main.pkl", forma("b", file("b", "2")))

	require.Equal(t, []string{"create b/b"}, p.json("simulate", code.Path("b/main.pkl")).actions())
	require.ErrorContains(t, p.json("simulate", code.Path("a/main.pkl")).Errors, "greeting.txt")

	p.apply(code.Path("a/main.pkl"), code.Path("b/main.pkl"))
	require.Equal(t, "hello", p.Read("a.txt"))
	require.False(t, code.Exists(".trueup"))

	code.Write("PklProject", `amends "pkl:Project"`)
	p.requireSettled(code.Path("a/main.pkl"))
}

func TestVariablesStandInForFlags(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	require.NoError(t, os.Mkdir(p.Path("root"), 0o750))
	p.Env = []string{
		"TRUEUP_STATE=kept here", "TRUEUP_LOCAL_ROOT=root", "TRUEUP_YES=true", "TRUEUP_OUTPUT= JSON ",
		"TRUEUP_MODE=", "TRUEUP_VERSION=1.2.3",
	}

	require.Contains(t, p.MustRun("apply").Stdout, `"succeeded": true`)
	require.Equal(t, "1", p.Read("root/a.txt"))
	require.True(t, p.Exists("kept here"))
	require.Contains(t, p.MustRun("simulate", "--output", "text").Stdout, "No changes")
	require.Empty(t, p.managed("--state", "flag wins"))

	p.Env = []string{"TRUEUP_FORCE=perhaps"}
	require.ErrorContains(t, p.json("apply").Errors, "TRUEUP_FORCE")
}
