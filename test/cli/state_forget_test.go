package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

func TestForgetLeavesTheResourceAndAdoptTakesItBack(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"), file("a", "1"))
	p.apply()
	before := p.tree()

	require.ErrorContains(t, p.json("state", "forget").Errors, "say what to forget")
	require.ErrorContains(t, p.json("state", "forget", "a", "--stack", "app").Errors, "not both")
	require.ErrorContains(t, p.json("state", "forget", "a", "typo", "--yes").Errors, `"typo"`)
	require.ErrorContains(t, p.json("state", "forget", "a").Errors, "--yes")
	require.ErrorContains(t, p.json("state", "forget", "dir", "--yes").Errors, "File/page still uses it")
	require.Equal(t, 1, p.Run("state", "forgte").Status)
	declined := p.onTerminal(p.Command("state", "forget", "a"))
	require.Regexp(t, `(?s)File/a +here +a.txt.*create it again.*adopt`, declined.answer("n\n"))
	declined.requireExit(1)
	require.Equal(t, before, p.tree())

	agreed := p.onTerminal(p.Command("state", "forget", "a"))
	agreed.answer("y\n")
	agreed.requireExit(0)
	require.Equal(t, "1", p.Read("a.txt"))
	require.Equal(t, []string{"create app/a"}, p.json("simulate").actions())
	run := p.recall("history").Runs[0]
	require.Equal(t, []string{"forget", "succeeded"}, []string{run.Mode, run.Result})
	require.NotEmpty(t, run.Actor)

	p.declare(site("v1", "hello"), `new fs.File { label = "a"; name = "a.txt"; content = "1"; adopt = "a.txt" }`)
	p.apply()
	require.Equal(t, []string{"adopt app/a >1", "forget app/a", "create app/a >1"}, p.recall("history", "a").story())

	require.Len(t, p.recall("state", "forget", "--stack", "app", "--yes").Forgotten, 3)
	require.Empty(t, p.managed())
	p.declare()
	p.requireSettled()
	require.Equal(t, "hello", p.Read("v1/index.html"))
}

func TestForgetSeesAUseThatCameWhileItAsked(t *testing.T) {
	p := newProject(t)
	p.shareDirectory("v1")
	p.apply("base.pkl")

	asking := p.onTerminal(p.Command("state", "forget", "--stack", "base"))
	asking.until("[y/N]")
	p.apply()
	asking.reply(" ", "y\n")
	require.Contains(t, asking.requireExit(1), "still uses it")
	p.requireSettled()
}

func TestForgetWaitsForARunThatUsesTheStack(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.Write("base.pkl", forma("base", file("b", "1")))
	p.apply()
	run := reconciling()
	run.Uses = []string{"base"}
	_, log := p.startRun(run)

	waiting := p.onTerminal(p.Command("state", "forget", "b", "--yes"))
	waiting.until("Waiting")
	run.Result = model.Succeeded
	require.NoError(t, log.End(run))
	waiting.requireExit(0)
	p.Write("base.pkl", forma("base"))
	p.requireSettled()
}

func TestForgetWaitsForARunAndRefusesItsOpenIntent(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	record := &model.Record{Address: localAddress("File", "a"), NativeID: "a.txt", Target: "here"}
	store, _ := p.startRun(reconciling(), model.Event{Intend: &model.Intent{Action: model.Delete, Token: "t", Started: time.Now(), Record: record}})
	require.Equal(t, "delete", p.recall("show", "a").Records[0].Intent.Action)

	waiting := p.onTerminal(p.Command("state", "forget", "a", "--yes"))
	waiting.until("Waiting")
	require.NoError(t, store.Close())
	require.Regexp(t, `(?s)interrupted delete.*Apply its stack`, waiting.requireExit(1))

	p.apply()
	p.MustRun("state", "forget", "a", "--yes")
	p.declare()
	p.requireSettled()
	require.True(t, p.Exists("a.txt"))
}

func TestForgetDropsAnUnknownCreate(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	record := &model.Record{Address: localAddress("File", "b"), Target: "here"}
	store, _ := p.startRun(reconciling(), model.Event{Intend: &model.Intent{Action: model.Create, Unknown: true, Token: "t", Started: time.Now(), Record: record}})
	require.NoError(t, store.Close())
	p.declare(file("a", "1"), file("b", "2"))
	require.ErrorContains(t, p.json("apply", "--yes").Errors, "cannot tell")
	require.Contains(t, p.MustRun("show", "b").Stdout, "nobody can tell")

	require.Contains(t, p.MustRun("state", "forget", "b", "--yes").Stdout, "may have made a resource")
	require.Equal(t, []string{"create app/b"}, p.apply().actions())
}

// By then the forget may have looked for users, and found none.
func TestApplyWaitsForAForgetInAStackThatItUses(t *testing.T) {
	p := newProject(t)
	p.shareDirectory("v1")
	p.apply("base.pkl")
	store := p.openState(p.Path(".trueup/state"), state.Options{LeaseTerm: time.Hour})
	contents, err := store.Load(t.Context())
	require.NoError(t, err)
	run := model.Run{Mode: model.ForgetMode, Started: time.Now()}
	log, err := store.Begin(t.Context(), contents.Stacks["base"], run)
	require.NoError(t, err)

	waiting := p.onTerminal(p.Command("apply", "--yes", "main.pkl"))
	waiting.until("Waiting")
	require.False(t, p.Exists("v1/index.html"))
	run.Result = model.Skipped
	require.NoError(t, log.End(run))
	waiting.requireExit(0)
	p.requireSettled()
}
