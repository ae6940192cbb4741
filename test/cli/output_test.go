package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSecretsAppearNowhere(t *testing.T) {
	p := newProject(t)
	p.Env = []string{"TRUEUP_SECRET_TOKEN=hunter2-correct-horse"}
	p.declare(`new fs.File { label = "a"; name = "a.txt"; content = "token: \(formae.secret("TOKEN"))" }`)

	var printed string
	show := func(args ...string) {
		printed += p.Run(append(args, "--output", "json")...).String() + p.Run(args...).String()
	}
	show("simulate")
	show("apply", "--yes")
	require.Equal(t, "token: hunter2-correct-horse", p.Read("a.txt"))
	p.requireSettled()
	show("inventory")
	p.Write("a.txt", "hunter2-by-hand")
	show("simulate")
	show("destroy", "--yes", "--stack", "app")

	require.Contains(t, printed, `"$secret": {}`)
	require.Contains(t, printed, "(secret)")
	require.NotRegexp(t, "hunter2|digest|sealed", printed)
	for name, content := range p.tree() {
		require.NotContains(t, content, "hunter2", name)
	}
}

func TestTextFromUsersAndCloudsStaysText(t *testing.T) {
	const hostile = `\u{1b}[2J\u{9b}31m\n::error::boom\n  ::add-mask::x\r##[error]boom\n`
	p := newProject(t)
	requireInert := func(args ...string) {
		for _, format := range []string{"text", "json"} {
			printed := p.Run(append(args, "--output", format)...).String()
			require.Contains(t, printed, "boom")
			require.NotRegexp(t, `(?m)\x1b|\x{9b}|\r|^\s*::|##\[`, printed)
		}
	}

	p.declare(`new fs.File { label = "a"; name = "a.txt"; content = "` + hostile + `" }`)
	requireInert("simulate")
	p.apply()
	p.Write("a.txt", "\x1b]0;title\a\n::warning::boom\n")
	requireInert("apply", "--yes")

	p.declare(`throw("` + hostile + `")`)
	requireInert("simulate")
}

func TestPipedApplyPrintsPlainLines(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"))

	result := p.MustRun("apply", "--yes")
	require.NotContains(t, result.String(), "\x1b")
	require.Regexp(t, `(?s)creating app/\S+/dir\n.*created app/\S+/dir.*creating app/\S+/page\n.*created`, result.Stderr)
	require.NotContains(t, result.Stdout, "creating")
	require.Regexp(t, `app/\S+/page +here +v1/index.html`, p.MustRun("inventory").Stdout)
	p.requireSettled()
}
