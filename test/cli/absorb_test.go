package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAbsorbRevertAndOtherChangesAreOnePlan(t *testing.T) {
	p := drifted(t, "a", "b")
	p.declare(file("a", "old"), file("b", "old"), file("c", "added"))
	choices := []string{"--absorb", "a", "--revert", "b"}
	before := p.tree()

	simulated := p.json(append([]string{"simulate"}, choices...)...)
	require.Equal(t, []string{"a changed absorb", "b changed revert"}, simulated.decisions())
	require.Equal(t, []string{"update app/b", "create app/c"}, simulated.actions())
	require.Contains(t, simulated.Edits[0].Diff, "+  "+file("a", "new a"))
	require.Contains(t, p.MustRun(append([]string{"simulate"}, choices...)...).Stdout, "+  "+file("a", "new a"))
	require.Equal(t, before, p.tree(), "a simulation records and edits nothing")

	applied := p.decide(choices...)
	require.Equal(t, simulated.Edits, applied.Edits)
	require.Equal(t, []string{"main.pkl"}, applied.Written)
	require.Equal(t, forma("app", file("a", "new a"), file("b", "old"), file("c", "added")), p.Read("main.pkl"))
	require.Equal(t, []string{"new a", "old", "added"}, []string{p.Read("a.txt"), p.Read("b.txt"), p.Read("c.txt")})
}

func TestAnAbsorbNeedsConfirmingAndItsWholeStackDecided(t *testing.T) {
	p := drifted(t, "a", "b")
	before := p.tree()
	require.ErrorContains(t, p.json("apply", "--absorb", "all").Errors, "--yes")
	stopped := p.json("apply", "--yes", "--absorb", "a")
	require.Equal(t, 3, stopped.Status)
	require.Equal(t, []string{"a changed absorb", "b changed"}, stopped.decisions())
	require.Equal(t, 3, p.RunWithInput("a all\ny\n", "apply").Status)
	require.Equal(t, before, p.tree())
}

func TestAnotherCopyOfTheCodeCannotUndoAnAbsorb(t *testing.T) {
	p := drifted(t, "a", "gone")
	require.NoError(t, os.Remove(p.Path("gone.txt")))
	original := p.Read("main.pkl")
	p.decide("--absorb", "all")
	require.NotContains(t, p.Read("main.pkl"), "gone")
	require.Equal(t, []string{"app/a"}, p.managed())
	absorbed := p.Read("main.pkl")

	// This is also what a process leaves behind that is killed before it edits the code.
	p.Write("main.pkl", original)
	stopped := p.json("apply", "--yes")
	require.Equal(t, 3, stopped.Status)
	require.Equal(t, []string{"a stale", "gone stale"}, stopped.decisions())
	require.Equal(t, "new a", p.Read("a.txt"))
	require.False(t, p.Exists("gone.txt"))

	p.decide("--absorb", "all")
	require.Equal(t, absorbed, p.Read("main.pkl"))
}

func TestAPatchAndADeletionAreAbsorbedOrReverted(t *testing.T) {
	for decision, want := range map[string][]string{"--absorb": {"app/a", "app/extra"}, "--revert": {"app/a", "app/gone"}} {
		t.Run(decision, func(t *testing.T) {
			p := newProject(t)
			p.declare(file("a", "1"), file("gone", "2"))
			p.MustRun("apply", "--yes")
			p.declare(file("a", "2am"), file("extra", "x"))
			p.MustRun("apply", "--yes", "--mode", "patch")
			p.declare(file("a", "1"), file("gone", "2"))
			require.NoError(t, os.Remove(p.Path("gone.txt")))

			absorbing := decision == "--absorb"
			require.Equal(t, absorbing, len(p.decide(decision, "all").Changes) == 0)
			require.Equal(t, want, p.managed())
			require.Equal(t, []bool{absorbing, absorbing, absorbing, !absorbing}, []bool{
				p.Read("a.txt") == "2am", strings.Contains(p.Read("main.pkl"), "extra.txt"), p.Exists("extra.txt"), p.Exists("gone.txt"),
			})
		})
	}
}

func TestAnEditKeepsLineEndsAndMode(t *testing.T) {
	p := drifted(t, "a")
	windows := func(content string) string {
		return "\uFEFF" + strings.ReplaceAll(forma("app", "// A remark.", file("a", content)), "\n", "\r\n")
	}
	p.Write("main.pkl", windows("old"))
	require.NoError(t, os.Chmod(p.Path("main.pkl"), 0o660))

	require.NotContains(t, p.MustRun("apply", "--yes", "--absorb", "a").Stdout, `\r`)
	require.Equal(t, windows("new a"), p.Read("main.pkl"))
	info, err := os.Stat(p.Path("main.pkl"))
	require.NoError(t, err)
	require.EqualValues(t, 0o660, info.Mode())
	p.requireSettled()
}

func TestWhatCannotBeEditedIsRecordedAndExplained(t *testing.T) {
	p := drifted(t, "a")
	require.NoError(t, os.Rename(p.Path("main.pkl"), p.Path("shared")))
	require.NoError(t, os.Symlink("shared", p.Path("main.pkl")))

	require.Regexp(t, `(?s)symbolic link.*1 absorbed.*Edit by hand.*"new a"`, p.MustRun("apply", "--yes", "--absorb", "a").Stdout)
	require.Equal(t, []string{"a stale"}, p.json("simulate").decisions())
	p.Write("shared", forma("app", file("a", "new a")))
	p.requireSettled()
}

func TestOnlyTheCodeOfAppliedStacksIsEdited(t *testing.T) {
	p := drifted(t, "a")
	p.Write("stopped.pkl", forma("stopped", file("b", "old"), file("c", "old")))
	p.Write("failing.pkl", forma("failing", file("d", "old")))
	p.MustRun("apply", "--yes", "stopped.pkl", "failing.pkl")
	for _, name := range []string{"b.txt", "c.txt", "d.txt", "taken.txt"} {
		p.Write(name, "by hand")
	}
	p.Write("failing.pkl", forma("failing", file("d", "old"), file("taken", "x")))

	applied := p.json("apply", "--yes", "--absorb", "a,b,d")
	require.Equal(t, 1, applied.Status)
	require.Equal(t, []string{"main.pkl"}, applied.Written)
	require.NotContains(t, p.Read("stopped.pkl")+p.Read("failing.pkl"), "by hand")
	p.requireSettled("main.pkl")
}

func TestAbsorbingASecretGivesGuidanceAndNoEdit(t *testing.T) {
	p := newProject(t)
	p.Env = []string{"TRUEUP_SECRET_TOKEN=hunter2-declared"}
	p.declare(`new fs.File { label = "a"; name = "a.txt"; content = formae.secret("TOKEN") }`)
	p.MustRun("apply", "--yes")
	p.Write("a.txt", "hunter2-by-hand")
	code := p.Read("main.pkl")

	guidance := p.json("simulate", "--absorb", "a").Guidance
	require.Len(t, guidance, 1)
	require.Equal(t, "Put the new value of Content in the variable TRUEUP_SECRET_TOKEN. The code needs no change.", guidance[0].Instruction)
	printed := p.MustRun("drift").String() + p.MustRun("apply", "--yes", "--absorb", "a").String()
	require.Contains(t, printed, guidance[0].Instruction)
	require.NotContains(t, printed, "hunter2")
	require.Equal(t, code, p.Read("main.pkl"))
	require.Equal(t, "hunter2-by-hand", p.Read("a.txt"))
	p.requireSettled()
}

func TestAnAbsorbedPatchStaysProtected(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.MustRun("apply", "--yes")
	p.declare(`new fs.EnvFile { label = "env"; name = "app.env"; protect = true }`)
	p.MustRun("apply", "--yes", "--mode", "patch")
	p.declare(file("a", "1"))

	require.Empty(t, p.decide("--absorb", "all").Changes)
	require.Contains(t, p.Read("main.pkl"), "protect = true")
}

func TestAPatchOfAFilteredResourceGetsGuidance(t *testing.T) {
	p := newProject(t)
	p.declare(`for (n in List("a", "b")) { new fs.File { label = n; name = "\(n).txt"; content = "old" } }`)
	p.MustRun("apply", "--yes")
	require.NoError(t, os.Remove(p.Path("b.txt")))
	p.decide("--absorb", "all")
	filtered := p.Read("main.pkl")
	p.declare(file("b", "back"))
	p.MustRun("apply", "--yes", "--mode", "patch")
	p.Write("main.pkl", filtered)

	require.Equal(t, 3, p.json("apply", "--yes").Status, "what the patch made is drift")
	require.Equal(t, []string{"delete app/b"}, p.json("simulate", "--revert", "all").actions())
	applied := p.json("apply", "--yes", "--absorb", "all")
	require.Len(t, applied.Guidance, 1)
	require.Contains(t, applied.Guidance[0].Reason, "left out by the filter at main.pkl:")
	require.Equal(t, []string{filtered, "back"}, []string{p.Read("main.pkl"), p.Read("b.txt")})
	p.declare(file("a", "old"), file("b", "back"))
	p.requireSettled()
}

func TestTheDiffHidesASecretThatIsWrittenOut(t *testing.T) {
	p := newProject(t)
	p.Write("vault.pkl", imports+`class File extends fs.File {
  @formae.FieldHint { secret = true }
  content: String?
}`)
	p.Write("main.pkl", strings.Replace(forma("app", `local word = "hunter2-local"`,
		`new vault.File { label = "s"; name = "s.txt"; content = "hunter2-inline" }`, file("a", "old"),
		`new vault.File { label = "t"; name = "t.txt"; content = word }`), imports, imports+`import "vault.pkl"`, 1))
	p.MustRun("apply", "--yes")
	p.Write("a.txt", "by hand")

	for _, format := range [][]string{nil, {"--output", "json"}} {
		printed := p.MustRun(append([]string{"simulate", "--absorb", "a"}, format...)...).String()
		require.Contains(t, printed, "content = (secret)")
		require.Contains(t, printed, "by hand")
		require.NotContains(t, printed, "hunter2")
	}
	p.decide("--absorb", "a")
	require.Contains(t, p.Read("main.pkl"), "hunter2-inline")
}
