package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLifeOfAStack(t *testing.T) {
	p := newProject(t)

	p.declare(site("v1", "hello"), file("notes", "a"))
	require.ElementsMatch(t, []string{"create app/dir", "create app/page", "create app/notes"}, p.apply().actions())
	require.Equal(t, "hello", p.Read("v1/index.html"))
	require.ElementsMatch(t, []string{"app/dir", "app/page", "app/notes"}, p.managed())

	p.declare(site("v1", "goodbye"), file("notes", "a"))
	require.Equal(t, []string{"update app/page"}, p.apply().actions())
	require.Equal(t, "goodbye", p.Read("v1/index.html"))

	p.declare(site("v2", "goodbye"), file("notes", "a"))
	replaced := p.apply()
	require.Equal(t, []string{"replace app/dir", "replace app/page"}, replaced.actions())
	require.Equal(t, "createOnly", replaced.Changes[0].Cause.Reason)
	require.Equal(t, replaced.Changes[0].Address.String(), replaced.Changes[1].Cause.Via)
	require.Equal(t, "goodbye", p.Read("v2/index.html"))
	require.False(t, p.Exists("v1"))

	p.declare(file("notes", "a"))
	require.Equal(t, []string{"delete app/dir", "delete app/page"}, p.apply().actions())
	require.False(t, p.Exists("v2"))

	p.MustRun("destroy", "--yes", "--stack", "app")
	require.False(t, p.Exists("notes.txt"))
	require.Empty(t, p.managed())
}

func TestReferenceInsideAString(t *testing.T) {
	p := newProject(t)
	pointer := `new fs.File { label = "pointer"; name = "pointer.txt"; content = "see \(dir.res.path)/index.html" }`

	p.declare(site("v1", "hello"), pointer)
	p.apply()
	require.Equal(t, "see v1/index.html", p.Read("pointer.txt"))

	p.declare(site("v2", "hello"), pointer)
	require.ElementsMatch(t, []string{"replace app/dir", "replace app/page", "update app/pointer"}, p.apply().actions())
	require.Equal(t, "see v2/index.html", p.Read("pointer.txt"))
}

// shareDirectory makes stack "base" own a directory, and stack "app" put a file in it.
func (p project) shareDirectory(name string, more ...string) {
	p.Write("shared.pkl", imports+`dir = new fs.Directory { stack = "base"; label = "dir"; name = "`+name+`" }`)
	p.Write("base.pkl", forma("base", append(more, `import("shared.pkl").dir`)...))
	p.declare(`new fs.File { label = "page"; name = "index.html"; directory = import("shared.pkl").dir.res.path; content = "hello" }`)
}

func TestReferenceAcrossStacks(t *testing.T) {
	p := newProject(t)
	p.shareDirectory("v1")
	p.apply()
	require.Equal(t, "hello", p.Read("v1/index.html"))

	p.shareDirectory("v2")
	require.Equal(t, []string{"replace app/page", "replace base/dir"}, p.apply().actions())
	require.Equal(t, "hello", p.Read("v2/index.html"))
	p.requireSettled("main.pkl")

	refused := p.json("destroy", "--yes", "--stack", "base")
	require.ErrorContains(t, refused.Errors, "page")
	require.True(t, p.Exists("v2/index.html"))

	p.MustRun("destroy", "--yes", "--stack", "base, app")
	require.False(t, p.Exists("v2"))
}

func TestDestroyTakesOnlyTheStacksNamed(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.Write("other.pkl", forma("other", file("b", "2")))
	p.apply()

	require.ErrorContains(t, p.json("destroy", "--yes").Errors, "say what to destroy")
	require.ErrorContains(t, p.json("destroy", "--yes", "--stack", "app", "other.pkl").Errors, "not both")
	require.ErrorContains(t, p.json("destroy", "--yes", "--stack", "ap").Errors, "ap")
	require.ErrorContains(t, p.json("destroy", "--yes", "--stack", "").Errors, "say what to destroy")
	require.ErrorContains(t, p.json("destroy", "other.pkl").Errors, "--yes")
	require.Equal(t, []string{"app/a", "other/b"}, p.managed())
	require.Equal(t, []string{"other/b"}, p.managed("--stack", "other"))

	require.Equal(t, []string{"delete other/b"}, p.json("destroy", "--yes", "other.pkl").actions())
	require.False(t, p.Exists("b.txt"))
	require.Equal(t, []string{"app/a"}, p.managed())
}

func TestFailureStopsOnlyItsDependents(t *testing.T) {
	p := newProject(t)
	p.Write("v1", "a file that is in the way")
	p.declare(site("v1", "hello"), file("notes", "a"))

	failed := p.json("apply", "--yes")
	require.Equal(t, 1, failed.Status)
	require.NotNil(t, failed.Outcome, failed.Errors)
	stack := failed.Outcome.Stacks[0]
	require.Equal(t, "failed", stack.Result)
	require.Equal(t, "dir", stack.Failures[0].Address.Label)
	require.Equal(t, "page", stack.Skipped[0].Label)
	require.Equal(t, "a", p.Read("notes.txt"))
	require.Equal(t, "a file that is in the way", p.Read("v1"))

	require.NoError(t, os.Remove(p.Path("v1")))
	require.Equal(t, []string{"create app/dir", "create app/page"}, p.apply().actions())
}

func TestBookkeepingNeedsNoConfirmation(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	p.Write("main.pkl", strings.Replace(p.Read("main.pkl"), `label = "app"`, `label = "app"; description = "new"`, 1))

	d := p.json("apply")
	require.Zero(t, d.Status, d.Errors)
	require.Empty(t, d.Changes)
	require.NotNil(t, d.Outcome)
	require.Nil(t, p.json("apply").Outcome)
}
