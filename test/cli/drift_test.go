package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// drifted returns a project whose files, declared with the content "old", all say "new LABEL".
func drifted(t *testing.T, labels ...string) project {
	p := newProject(t)
	var entries []string
	for _, label := range labels {
		entries = append(entries, file(label, "old"))
	}
	p.declare(entries...)
	p.MustRun("apply", "--yes")
	for _, label := range labels {
		p.Write(label+".txt", "new "+label)
	}
	return p
}

// decisions lists the drift as "label kind decision".
func (d document) decisions() []string {
	var decisions []string
	for _, drift := range d.Drift {
		decisions = append(decisions, strings.TrimSpace(drift.Address.Label+" "+drift.Kind+" "+drift.Decision))
	}
	return decisions
}

// decide applies with decisions, requires success, and requires that a plain simulation is then empty.
func (p project) decide(args ...string) document {
	p.t.Helper()
	d := p.json(append([]string{"apply", "--yes"}, args...)...)
	require.Zero(p.t, d.Status, "%+v", d)
	p.requireSettled()
	return d
}

func TestDriftNeedsNoCodeAndItsCommandsWork(t *testing.T) {
	p := newProject(t)
	const state = "--state=elsewhere"
	p.declare(file("a", "1"))
	p.Write("other.pkl", forma("other", file("b", "2")))
	p.MustRun("apply", "--yes", state)
	require.Contains(t, p.MustRun("drift", "--detailed-exitcode", state).Stdout, "No drift in 2 stacks")
	p.Write("a.txt", "by hand")
	require.NoError(t, os.Remove(p.Path("main.pkl")))
	before := p.tree()

	found := p.json("drift", "--detailed-exitcode", state)
	require.Equal(t, 2, found.Status)
	require.Equal(t, []string{"a changed"}, found.decisions())
	change := found.Drift[0]
	require.Equal(t, `"1" "by hand"`, string(change.Recorded)+" "+string(change.Live))
	text := p.MustRun("drift", state).Stdout
	for _, want := range []string{change.ID, `"1" → "by hand"`, change.Commands.Absorb, change.Commands.Revert} {
		require.Contains(t, text, want)
	}
	p.MustRun("drift", "--detailed-exitcode", "--stack", "other", state)
	require.ErrorContains(t, p.json("drift", "--stack", "typo", state).Errors, "typo")
	require.Equal(t, before, p.tree())

	p.declare(file("a", "1"))
	p.MustRun(append(strings.Fields(change.Commands.Revert)[1:], "--yes")...)
	require.Equal(t, "1", p.Read("a.txt"))
	p.requireSettled(state)
}

func TestTheNarrowerSelectorWins(t *testing.T) {
	p := drifted(t, "a", "b")
	a := p.json("drift").Drift[0]
	for _, args := range [][]string{
		{"--absorb", "all", "--revert", a.ID},
		{"--revert", " A ", "--absorb", "ALL"},
		{"--absorb", "a,b", "--revert", strings.ToUpper(a.ID)},
		{"--force", "--absorb", "b"},
	} {
		require.Equal(t, []string{"a changed revert", "b changed absorb"}, p.json(append([]string{"simulate"}, args...)...).decisions(), args)
	}
}

func TestBadSelectorsChangeNothing(t *testing.T) {
	p := drifted(t, "a")
	a := p.json("drift").Drift[0]
	before := p.tree()
	for want, args := range map[string][]string{
		a.ID + "  " + a.Address.String():    {"--absorb", "typo"},
		"--absorb all and --revert all":     {"--absorb", "all", "--revert", "all"},
		"--absorb a and --revert app/Local": {"--absorb", "a", "--revert", a.Address.String()},
		"need --mode reconcile":             {"--revert", "all", "--mode", "patch"},
	} {
		require.ErrorContains(t, p.json(append([]string{"apply", "--yes"}, args...)...).Errors, want)
	}
	require.Equal(t, before, p.tree())

	p.declare(file("a", "new a"))
	require.ErrorContains(t, p.json("apply", "--yes", "--revert", "a").Errors, "the code already has this change")
}

func TestSelectorsInVariables(t *testing.T) {
	p := drifted(t, "a", "b")
	p.Env = []string{"TRUEUP_REVERT=a", "TRUEUP_ABSORB= "}
	require.Equal(t, []string{"a changed revert", "b changed"}, p.json("simulate").decisions())
	require.Equal(t, []string{"a changed", "b changed revert"}, p.json("simulate", "--revert", "b").decisions())
}

func TestARevertThatDestroysSaysSo(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"))
	p.MustRun("apply", "--yes")
	p.declare(site("v1", "patched"), file("extra", "x"))
	p.MustRun("apply", "--yes", "--mode", "patch")
	p.declare(site("v2", "hello"))

	_, warning, _ := strings.Cut(p.MustRun("apply", "--yes", "--revert", "all").Stdout, "This plan destroys:")
	require.Regexp(t, `delete app/\S+/extra`, warning)
	require.Regexp(t, `replace app/\S+/page`, warning)
	require.False(t, p.Exists("extra.txt"))
	require.Equal(t, "hello", p.Read("v2/index.html"))
	p.requireSettled()
}
