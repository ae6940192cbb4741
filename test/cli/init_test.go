package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	mergeWorkflow = ".github/workflows/trueup-merge.yml"
	someRole      = "arn:aws:iam::111111111111:role/Trueup"
)

// git runs each line as a git command.
func (p project) git(lines ...string) {
	p.t.Helper()
	for _, line := range lines {
		command := exec.CommandContext(p.t.Context(), "git", strings.Fields("-c user.name=test -c user.email=test@example.com "+line)...)
		command.Dir, command.Env = p.Dir, p.Command().Env
		output, err := command.CombinedOutput()
		require.NoError(p.t, err, "%s", output)
	}
}

func TestInitMakesAProjectThatSimulatesOffline(t *testing.T) {
	p := newProject(t)
	result := p.RunWithInput("never an answer\n", "init")
	require.Zero(t, result.Status, result)
	require.Empty(t, result.Stderr)
	require.Regexp(t, "(?s)Wrote main.pkl.*Next:.*gh variable set TRUEUP_STATE", result.Stdout)

	require.Equal(t, []string{"create main/example"}, p.json("simulate").actions())
	require.Contains(t, p.stockPkl("eval", "main.pkl"), "retentionInDays = 7")
	require.Empty(t, p.json("schema").Written)
	require.Equal(t, ".trueup/\n", p.Read(".gitignore"))

	before := p.tree()
	again := p.MustRun("init", "--region", "eu-west-1").Stdout
	require.NotRegexp(t, "Wrote|Warning", again)
	require.Contains(t, again, "Kept  "+mergeWorkflow)
	require.Equal(t, before, p.tree())
}

func TestInitForTheLocalPlugin(t *testing.T) {
	p := newProject(t)
	p.MustRun("init", "--runner", "self-hosted", "--local-root", "/srv/files", "--state", "/srv/state")
	require.Contains(t, p.Read(mergeWorkflow), `local-root: "/srv/files"`)
	require.NotContains(t, p.Read(mergeWorkflow), "aws")
	p.stockPkl("eval", "main.pkl")
	p.apply()
	require.True(t, p.Exists("example.txt"))
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	p := newProject(t)
	own := map[string]string{
		"infra/app.pkl": forma("app", file("a", "1")), mergeWorkflow: "mine", "PklProject": "amends \"pkl:Project\"\n",
		"schemas/local/fs.pkl": "// mine\n",
	}
	for name, text := range own {
		p.Write(name, text)
	}
	require.NoError(t, os.Symlink("elsewhere", p.Path(".github/workflows/trueup-drift.yml")))

	said := p.MustRun("init").Stdout
	for name, text := range own {
		require.Equal(t, text, p.Read(name))
		require.Contains(t, said, "Kept  "+name+"\n")
	}
	require.Contains(t, said, "trueup schema")
	for _, name := range []string{"main.pkl", "PklProject.deps.json", ".github/workflows/elsewhere"} {
		require.False(t, p.Exists(name), name)
	}
	require.Equal(t, []string{"create app/a"}, p.json("simulate").actions())
}

func TestInitAddsToGitignoreOnce(t *testing.T) {
	for before, after := range map[string]string{
		"bin":                "bin\n.trueup/\n",
		"bin\r\n":            "bin\r\n.trueup/\r\n",
		"# .trueup\n":        "# .trueup\n.trueup/\n",
		"\uFEFF/.trueup\r\n": "\uFEFF/.trueup\r\n",
	} {
		t.Run(before, func(t *testing.T) {
			p := newProject(t)
			p.Write(".gitignore", before)
			p.MustRun("init")
			require.Equal(t, after, p.Read(".gitignore"))
		})
	}
}

func TestInitFindsTheDefaultBranch(t *testing.T) {
	const commit = "commit --allow-empty --message=first"
	for want, history := range map[string][]string{
		"main":   nil,
		"unborn": {"init --initial-branch=unborn"},
		"master": {"init --initial-branch=master", commit, "switch --create=add-trueup"},
		"only":   {"init --initial-branch=main", commit, "update-ref refs/remotes/origin/only HEAD"},
		"release/live": {
			"init --initial-branch=main", commit, "update-ref refs/remotes/origin/main HEAD",
			"update-ref refs/remotes/origin/release/live HEAD", "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/live",
		},
	} {
		t.Run(want, func(t *testing.T) {
			p := newProject(t)
			p.git(history...)
			p.MustRun("init")
			require.Contains(t, p.Read(mergeWorkflow), `branches: ["`+want+`"]`)
		})
	}
}

func TestInitRefusesASubfolder(t *testing.T) {
	p := newProject(t)
	p.git("init")
	p.Write("infra/README.md", "")
	p.Dir = p.Path("infra")
	require.Contains(t, p.Run("init").Stderr, "only at the top")
	require.False(t, p.Exists(".github"))
}

func TestInitRefusesBadAnswersAndWritesNothing(t *testing.T) {
	p := newProject(t)
	before := p.tree()
	for want, args := range map[string][]string{
		"--state: write a URL":          {"--state", "my-bucket"},
		"--state: GitHub's runners":     {"--state", "file:///tmp/state"},
		"--state: a user name":          {"--state", "s3://key:hunter2@bucket"},
		"--state: GitHub would take":    {"--state", "s3://bucket/${{ secrets.X }}"},
		"--runner: it must be one line": {"--runner", "a\nb"},
		"--keeper: this URL is itself":  {"--keeper", "base64key://hunter2"},
		"--region: write it like":       {"--region", `x"\(y)`},
		"--read-role: write it like":    {"--read-role", "trueup-read"},
		"roles must differ":             {"--read-role", someRole, "--apply-role", strings.ToLower(someRole)},
		"--uses: write it like":         {"--uses", "a/b@c #d"},
		"--default-branch: write":       {"--default-branch", "ma*"},
		"--local-root: GitHub's":        {"--local-root", "/srv/files"},
	} {
		result := p.Run(append([]string{"init"}, args...)...)
		require.Equal(t, 1, result.Status, want)
		require.Contains(t, result.Stderr, want)
		require.NotContains(t, result.Stderr, "hunter2")
	}
	require.Equal(t, before, p.tree())
}

func TestInitAsksOnATerminalForWhatFlagsLeaveOpen(t *testing.T) {
	p := newProject(t)
	running := p.onTerminal(p.Command("init", "--read-role", someRole+"Read"))
	running.reply("[main]: ", "\n")
	running.reply("[us-east-1]: ", " eu-west-1 \n")
	running.reply("[set later]: ", "bucket\n")
	require.Contains(t, running.reply("[set later]: ", "s3://bucket/Infra\n"), "Try again")
	require.Contains(t, running.reply("[set later]: ", someRole+"Apply\n"), "applies")
	require.NotContains(t, running.requireExit(0), "gh variable set")

	require.Regexp(t, `(?s)"eu-west-1".*role/TrueupApply".*"s3://bucket/Infra"`, p.Read(mergeWorkflow))
	require.Regexp(t, `region = "eu-west-1"\s+account = "111111111111"`, p.Read("main.pkl"))
	require.Len(t, p.json("simulate").Changes, 1)
}

func TestInitWritesNothingIfTheQuestionsAreLeft(t *testing.T) {
	p := newProject(t)
	before := p.tree()
	for _, key := range []string{"\x03", "\x04"} {
		running := p.onTerminal(p.Command("init"))
		running.reply("[main]: ", key)
		running.requireExit(1)
	}
	require.Equal(t, before, p.tree())
	p.onTerminal(p.Command("init", "--yes")).requireExit(0)
}
