package cli

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// newHistory returns a checkout that has applied two commits, with a.txt holding "old" and then "new".
func newHistory(t *testing.T) project {
	p := newProject(t)
	p.git("init --initial-branch main")
	for _, content := range []string{"old", "new"} {
		p.declare(file("a", content))
		p.git("add main.pkl", "commit --message "+content, "tag "+content)
		p.apply()
	}
	return p
}

func TestAnOlderCheckoutNeedsItsOwnConfirmation(t *testing.T) {
	p := newHistory(t)
	p.git("switch --detach old")

	require.Contains(t, p.MustRun("simulate").Stdout, "may undo newer work")
	for _, flags := range [][]string{nil, {"--force"}, {"--mode", "patch"}} {
		require.ErrorContains(t, p.json(slices.Concat([]string{"apply", "--yes"}, flags)...).Errors, "--rewind")
	}
	running := p.onTerminal(p.Command("apply"))
	require.Contains(t, running.answer("n\n"), "lacks the commit last applied to app")
	running.requireExit(1)
	require.Equal(t, "new", p.Read("a.txt"))

	p.MustRun("apply", "--yes", "--rewind")
	require.Equal(t, "old", p.Read("a.txt"))
	p.requireSettled()

	p.declare(file("a", "edited"))
	require.Empty(t, p.apply().Warnings)
	p.git("switch --discard-changes main")
	require.Empty(t, p.apply().Warnings)
	require.Equal(t, "new", p.Read("a.txt"))
}

func TestABranchThatLacksTheLastCommitIsRefusedUntilItHasIt(t *testing.T) {
	p := newHistory(t)
	p.git("switch --create feature old")
	p.Write("other.pkl", forma("other", file("b", "1")))
	p.git("add other.pkl", "commit --message other")

	require.ErrorContains(t, p.json("apply", "--yes").Errors, "last applied to app,")
	require.False(t, p.Exists("b.txt"))
	p.apply("other.pkl")
	p.MustRun("destroy", "--yes", "--stack", "other")

	p.git("merge --no-edit main")
	p.apply()
	require.Equal(t, "new", p.Read("a.txt"))
}

func TestACheckoutThatGitCannotReadDoesNotPassForNone(t *testing.T) {
	p := newHistory(t)
	p.declare(file("a", "edited"))
	p.Write(".git/config", "[broken")
	require.ErrorContains(t, p.json("apply", "--yes").Errors, "bad config")
	require.Equal(t, "new", p.Read("a.txt"))
}

func TestALeaseTermOutOfRangeIsRefused(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	for _, term := range []string{"0s", "9s", "-1m", "2h"} {
		require.ErrorContains(t, p.json("apply", "--yes", "--lease-term", term).Errors, "from 10s to 1h")
	}
	p.apply("--lease-term", "10s")
}
