package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReconcileRemovesWhatTheStackOmits(t *testing.T) {
	p := newProject(t)
	p.Write("unmanaged.txt", "mine")
	p.declare(file("kept", "1"), file("omitted", "2"))
	p.apply()

	p.declare(file("kept", "3"), file("added", "4"))
	require.Equal(t, []string{"create app/added", "update app/kept", "delete app/omitted"}, p.apply().actions())
	require.False(t, p.Exists("omitted.txt"))
	require.Equal(t, "mine", p.Read("unmanaged.txt"))
}

func TestEmptyDeclaredStackDeletesItsResources(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()

	p.declare()
	require.Equal(t, []string{"delete app/a"}, p.apply().actions())
	require.False(t, p.Exists("a.txt"))
}

func TestEmptyDeclaredStackDeletesEvenIfItKeepsAGenerator(t *testing.T) {
	p := newProject(t)
	generator := `new formae.Password { label = "password" }`
	p.declare(generator, file("a", "1"))
	p.apply()

	p.declare(generator)
	require.Equal(t, []string{"delete app/a"}, p.apply().actions())
	require.False(t, p.Exists("a.txt"))
	require.Equal(t, []string{"app/password"}, p.managed())
}

func TestStacksOutsideTheDeclarationAreUntouched(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.Write("other.pkl", forma("other", file("b", "2")))
	p.apply()
	p.Write("b.txt", "by hand")

	p.declare(file("a", "3"))
	require.Equal(t, []string{"update app/a"}, p.apply("main.pkl").actions())

	require.NoError(t, os.Remove(p.Path("other.pkl")))
	gone := p.apply()
	require.Empty(t, gone.Changes)
	require.Len(t, gone.Warnings, 1)
	require.Contains(t, gone.Warnings[0].Message, "To delete")
	require.Equal(t, "by hand", p.Read("b.txt"))
}

func TestPatchCreatesAndUpdatesButNeverDestroys(t *testing.T) {
	p := newProject(t)
	p.declare(file("named", "1"), file("unmentioned", "2"))
	p.apply()

	p.declare(file("named", "3"), file("added", "4"))
	require.Equal(t, []string{"create app/added", "update app/named"}, p.apply("--mode", "patch").actions())
	require.Equal(t, "3", p.Read("named.txt"))

	p.declare()
	require.Empty(t, p.apply("--mode", "patch").Changes)
	require.Equal(t, "2", p.Read("unmentioned.txt"))
}

func TestPatchRefusesAReplacement(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"))
	p.apply()

	p.declare(site("v2", "goodbye"))
	before := p.tree()
	require.ErrorContains(t, p.json("apply", "--yes", "--mode", "patch").Errors, "replace")
	require.Equal(t, before, p.tree())
}

func TestPatchIsAnOutOfBandChange(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	p.Write("hotfix.pkl", forma("app", file("a", "2am"), file("extra", "x")))
	p.apply("--mode", "patch", "hotfix.pkl")

	stopped := p.json("apply", "--yes", "main.pkl")
	require.Equal(t, 3, stopped.Status)
	require.Len(t, stopped.Drift, 2)
	require.Equal(t, []string{"changed", "created"}, []string{stopped.Drift[0].Kind, stopped.Drift[1].Kind})
	require.True(t, stopped.Drift[0].Patched)
	require.Equal(t, "2am", p.Read("a.txt"))
	require.True(t, p.Exists("extra.txt"))

	require.Equal(t, []string{"update app/a", "delete app/extra"}, p.apply("--force", "main.pkl").actions())
	require.Equal(t, "1", p.Read("a.txt"))
	p.requireSettled("main.pkl")
}

func TestCollectionABCDeclaredAsBD(t *testing.T) {
	for mode, want := range map[string][]string{
		"reconcile": {"B=2", "D=4"},
		"patch":     {"A=1", "B=2", "C=3", "D=4"},
	} {
		t.Run(mode, func(t *testing.T) {
			p := newProject(t)
			p.declare(envFile("A=1", "B=2", "C=3"))
			p.apply()

			p.declare(envFile("B=2", "D=4"))
			p.apply("--mode", mode)
			require.ElementsMatch(t, want, strings.Fields(p.Read("app.env")))
		})
	}
}

func TestSoftReconcileStopsWithStructuredDrift(t *testing.T) {
	p := newProject(t)
	p.declare(file("edited", "1"), file("removed", "2"))
	p.apply()
	p.Write("edited.txt", "by hand")
	require.NoError(t, os.Remove(p.Path("removed.txt")))
	p.declare(file("edited", "1"), file("removed", "2"), file("unrelated", "3"))
	before := p.tree()

	stopped := p.json("apply", "--yes")
	require.Equal(t, 3, stopped.Status)
	require.Len(t, stopped.Drift, 2)
	edited, removed := stopped.Drift[0], stopped.Drift[1]
	require.Equal(t, []string{"edited", "Content", "changed"}, []string{edited.Address.Label, edited.Path, edited.Kind})
	require.Equal(t, []string{"removed", "", "deleted"}, []string{removed.Address.Label, removed.Path, removed.Kind})

	text := p.Run("apply")
	require.Equal(t, 3, text.Status, text)
	require.Contains(t, text.Stdout, edited.ID)
	require.Contains(t, text.Stdout, "by hand")
	require.Contains(t, text.Stdout, "--force")

	require.Zero(t, p.Run("simulate").Status)
	require.Equal(t, 2, p.Run("simulate", "--detailed-exitcode").Status)
	require.Equal(t, before, p.tree())
}

func TestSoftReconcileAppliesTheStacksThatDriftDoesNotReach(t *testing.T) {
	p := newProject(t)
	p.shareDirectory("v1", file("edited", "1"))
	p.apply()
	p.Write("edited.txt", "by hand")
	p.shareDirectory("v2", file("edited", "1"))
	p.Write("free.pkl", forma("free", file("free", "2")))

	stopped := p.json("apply", "--yes")
	require.Equal(t, 3, stopped.Status)
	require.Len(t, stopped.Outcome.Stacks, 1)
	require.Equal(t, "2", p.Read("free.txt"))
	require.Equal(t, "by hand", p.Read("edited.txt"))
	require.True(t, p.Exists("v1/index.html"))
	p.requireSettled("free.pkl")
}

func TestHardReconcileOverwritesEveryOutOfBandChange(t *testing.T) {
	p := newProject(t)
	p.declare(file("edited", "1"), file("removed", "2"), envFile("A=1"))
	p.apply()
	p.Write("edited.txt", "by hand")
	p.Write("app.env", "A=9\nEXTRA=1\n")
	require.NoError(t, os.Remove(p.Path("removed.txt")))

	p.apply("--force")
	p.requireSettled()
	require.Equal(t, []string{"1", "2", "A=1\n"}, []string{p.Read("edited.txt"), p.Read("removed.txt"), p.Read("app.env")})
}

func TestSimulationShowsAReplacementBeforeItHappens(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"))
	p.apply()
	p.declare(site("v2", "hello"))

	require.Equal(t, []string{"replace app/dir", "replace app/page"}, p.json("simulate").actions())
	require.Regexp(t, `replace +app/\S+/dir\n.*Name`, p.MustRun("simulate").Stdout)
	require.True(t, p.Exists("v1/index.html"))
}

func TestSimulationChangesNothing(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"), `new formae.Password { label = "password" }`)
	simulateEveryWay := func() {
		before := p.tree()
		p.MustRun("simulate")
		p.MustRun("simulate", "--force")
		p.MustRun("simulate", "--mode", "patch")
		p.MustRun("inventory")
		require.Equal(t, before, p.tree())
	}
	simulateEveryWay()
	require.False(t, p.Exists(".trueup"))

	p.apply()
	p.Write("a.txt", "by hand")
	simulateEveryWay()
}
