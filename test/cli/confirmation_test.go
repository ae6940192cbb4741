package cli

import (
	"bytes"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// process is a running trueup whose output a test reads piece by piece.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	output io.Reader
	input  io.Writer
}

// onTerminal starts a command with a pseudo-terminal on each stream that is not set.
func (p project) onTerminal(cmd *exec.Cmd) process {
	p.t.Helper()
	cmd.Env = append(cmd.Env, "TERM=xterm")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = terminal.Close() })
	return process{p.t, cmd, terminal, terminal}
}

// until returns the output up to the next place where text appears.
func (r process) until(text string) string {
	r.t.Helper()
	var seen []byte
	for next := make([]byte, 1); !bytes.HasSuffix(seen, []byte(text)); seen = append(seen, next[0]) {
		_, err := io.ReadFull(r.output, next)
		require.NoError(r.t, err, "waiting for %q after:\n%s", text, seen)
	}
	return string(seen)
}

// answer waits for a question, types the reply, and returns what came before.
func (r process) answer(reply string) string {
	r.t.Helper()
	return r.reply("[y/N] ", reply)
}

func (r process) reply(prompt, reply string) string {
	r.t.Helper()
	shown := r.until(prompt)
	_, err := io.WriteString(r.input, reply)
	require.NoError(r.t, err)
	return shown
}

// requireExit returns the rest of the output.
func (r process) requireExit(status int) string {
	r.t.Helper()
	// A terminal ends with an error of its own, and the status is checked below.
	rest, _ := io.ReadAll(r.output)
	_ = r.cmd.Wait()
	require.Equal(r.t, status, r.cmd.ProcessState.ExitCode(), string(rest))
	return string(rest)
}

func TestNoTerminalIsNeverAYes(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	before := p.tree()

	result := p.RunWithInput("yes\n", "apply")
	require.Equal(t, 1, result.Status)
	require.Regexp(t, "(?s)terminal.*--yes", result.Stderr)
	require.Equal(t, before, p.tree())
}

func TestAnswersAtThePrompt(t *testing.T) {
	for reply, status := range map[string]int{"y\n": 0, "  YES \n": 0, "n\n": 1, "\n": 1, "yesterday\n": 1, "\x04": 1, "\x03": 1} {
		t.Run(reply, func(t *testing.T) {
			p := newProject(t)
			p.declare(file("a", "1"))

			running := p.onTerminal(p.Command("apply"))
			require.Contains(t, running.answer(reply), "a.txt")
			running.requireExit(status)
			require.Equal(t, status == 0, p.Exists("a.txt"))
			require.Equal(t, status == 0, p.Exists(".trueup"))
		})
	}
}

func TestDestructionIsRepeatedAboveThePrompt(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"), file("old", "1"))
	p.apply()
	p.declare(site("v2", "hello"), file("zebra", "the last thing in the diff"))

	running := p.onTerminal(p.Command("apply"))
	shown := running.answer("yes\n")
	running.requireExit(0)
	require.Contains(t, shown, "\x1b[31")
	_, above, _ := strings.Cut(shown, "the last thing in the diff")
	for _, want := range []string{"/dir", "Name", "/page", "/old"} {
		require.Contains(t, above, want)
	}
	p.requireSettled()
}

func TestNoColorOnATerminal(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.Env = []string{"NO_COLOR=1"}

	shown := p.onTerminal(p.Command("simulate")).requireExit(0)
	require.Contains(t, shown, "a.txt")
	require.NotContains(t, shown, "\x1b")
}

func TestThePersonAskedSeesThePlanWhenOutputIsRedirected(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		t.Run(format, func(t *testing.T) {
			p := newProject(t)
			p.declare(file("a", "the content"))
			var stdout strings.Builder
			cmd := p.Command("apply", "--output", format)
			cmd.Stdout = &stdout

			running := p.onTerminal(cmd)
			require.Contains(t, running.answer("y\n"), "the content")
			running.requireExit(0)
			require.Contains(t, stdout.String(), "the content")
			require.NotContains(t, stdout.String(), "\x1b")
		})
	}
}

func TestAPlanThatWasOvertakenIsShownAndConfirmedAgain(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "mine"))
	running := p.onTerminal(p.Command("apply"))
	running.until("Apply")

	p.declare(file("b", "theirs"))
	p.apply()

	running.answer("y\n")
	require.Regexp(t, `delete.*/b`, running.answer("n\n"))
	running.requireExit(1)
	require.False(t, p.Exists("a.txt"))
	p.requireSettled()
}

func TestAHandEditAtThePromptIsNotDestroyed(t *testing.T) {
	p := newProject(t)
	p.declare(`local a = new fs.File { label = "a"; name = "a.txt"; content = "mine" }`, "a",
		`new fs.File { label = "b"; name = "b.txt"; content = a.res.path }`)
	p.apply()
	p.declare()
	running := p.onTerminal(p.Command("apply"))
	running.until("Apply")

	p.Write("a.txt", "by hand")
	running.answer("y\n")
	running.until("A resource that the plan destroys has changed")
	require.Contains(t, running.reply(driftPrompt, "s\n"), "by hand")
	running.requireExit(3)
	require.Equal(t, "by hand", p.Read("a.txt"))
	require.True(t, p.Exists("b.txt"))
}
