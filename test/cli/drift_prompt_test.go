package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const driftPrompt = "[a/r/s] "

func TestATerminalIsAskedAboutEachChangeAndThenOnce(t *testing.T) {
	p := drifted(t, "a", "b", "c", "d")
	running := p.onTerminal(p.Command("apply", "--revert", "d"))
	require.Contains(t, running.reply(driftPrompt, "yes\n"), `"new a"`)
	require.Contains(t, running.reply(driftPrompt, " R \n"), "Type a, r or s")
	require.Contains(t, running.reply(driftPrompt, "absorb  all\n"), `"new b"`)
	plan := running.answer("y\n")
	require.Contains(t, plan, "2 to update, 2 to absorb")
	require.Contains(t, plan, "+  "+file("c", "new c"))
	require.Contains(t, running.requireExit(0), "Edited main.pkl")

	require.Equal(t, forma("app", file("a", "old"), file("b", "new b"), file("c", "new c"), file("d", "old")), p.Read("main.pkl"))
	p.requireSettled()
}

func TestNothingHappensWithoutEveryDecisionAndAConfirmation(t *testing.T) {
	p := drifted(t, "a", "b")
	before := p.tree()
	for keys, status := range map[string]int{"a\ns\n": 3, "s all\n": 3, "a all\nn\n": 1, "\x04": 1, "\x03": 1} {
		running := p.onTerminal(p.Command("apply"))
		running.reply(driftPrompt, keys)
		running.requireExit(status)
		require.Equal(t, before, p.tree(), keys)
	}
	require.NotContains(t, p.onTerminal(p.Command("apply", "--yes")).requireExit(3), driftPrompt)
}

func TestAValueThatMovesAfterItsDecisionIsAskedAboutAgain(t *testing.T) {
	for _, flag := range []string{"--absorb", "--revert"} {
		t.Run(flag, func(t *testing.T) {
			p := drifted(t, "a")
			running := p.onTerminal(p.Command("apply", flag, "all"))
			running.until("Apply this plan?")
			p.Write("a.txt", "second")
			running.answer("y\n")

			require.Contains(t, running.until("Absorb, revert or skip?"), `"second"`)
			p.Write("a.txt", "third")
			running.reply(driftPrompt, "r\n")
			require.Contains(t, running.reply(driftPrompt, "a\n"), `"third"`)
			running.answer("y\n")
			running.requireExit(0)
			require.Equal(t, forma("app", file("a", "third")), p.Read("main.pkl"))
			p.requireSettled()
		})
	}
}

func TestAFileThatIsSavedDuringThePromptIsNotOverwritten(t *testing.T) {
	p := drifted(t, "a")
	running := p.onTerminal(p.Command("apply", "--absorb", "a"))
	running.until("Apply this plan?")
	p.declare("// Work in progress.", file("a", "old"))
	before := p.tree()

	running.answer("y\n")
	require.Contains(t, running.requireExit(1), "main.pkl has changed since it was read")
	require.Equal(t, before, p.tree())
}
