package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

func keeperOf(letter string) string { return "base64key://" + strings.Repeat(letter, 42) + "A=" }

// generatedSecret declares a file whose content only state can tell again.
const generatedSecret = `local password = new formae.Password { label = "password" }
  password
  new fs.File { label = "secret"; name = "secret.txt"; content = password.res.value }`

// requireSecretSurvives has the generated password written anew, from what state holds.
func (p project) requireSecretSurvives(password string, args ...string) {
	p.t.Helper()
	p.requireSettled(args...)
	p.Write("secret.txt", "overwritten")
	p.MustRun(append([]string{"apply", "--yes", "--force"}, args...)...)
	require.Equal(p.t, password, p.Read("secret.txt"))
	p.requireSettled(args...)
}

func TestBackupOfLocalStateKeepsItsKeyApart(t *testing.T) {
	p := newProject(t)
	require.ErrorContains(t, p.json("state", "export", "backup.tgz").Errors, "no state at")
	p.declare(generatedSecret)
	p.apply()
	password, history := p.Read("secret.txt"), p.MustRun("history", "all").Stdout

	piped := p.Run("state", "export")
	require.Empty(t, piped.Stdout)
	require.Contains(t, piped.Stderr, "Name a FILE")
	require.Equal(t, "backup.tgz.key", p.recall("state", "export", "backup.tgz").Backup.KeyFile)
	for _, name := range []string{"backup.tgz", "backup.tgz.key"} {
		info, err := os.Stat(p.Path(name))
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
	for _, member := range unpackBackup(t, p.Read("backup.tgz")) {
		require.NotContains(t, member.Name, "keeper")
		require.NotContains(t, member.content, password)
	}
	before := p.tree()
	require.ErrorContains(t, p.json("state", "export", "backup.tgz").Errors, "overwrites nothing")
	p.Write("alone.tgz", p.Read("backup.tgz"))
	require.ErrorContains(t, p.json("state", "import", "alone.tgz", "--state", "new").Errors, "--old-keeper")
	require.ErrorContains(t, p.json("state", "import", "alone.tgz", "--state", "new", "--keeper", keeperOf("B")).Errors, "--old-keeper")
	require.ErrorContains(t, p.json("state", "import", "backup.tgz", "--state", "new", "--keeper", "typo").Errors, "keeper must be")
	require.NoError(t, os.Remove(p.Path("alone.tgz")))
	require.Equal(t, before, p.tree())

	require.NoError(t, os.Remove(p.Path(".trueup/state/meta/key.json")))
	require.ErrorContains(t, p.json("state", "export", "keyless.tgz").Errors, "key.json is missing")
	require.NoError(t, os.RemoveAll(p.Path(".trueup")))
	p.MustRun("state", "import", "backup.tgz")
	p.MustRun("state", "import", "backup.tgz")
	require.Equal(t, history, p.MustRun("history", "all").Stdout)
	p.requireSecretSurvives(password)
	require.ErrorContains(t, p.json("state", "import", "backup.tgz").Errors, "already holds other state")
}

func TestBackupDuringARunRevivesNoLeaseOrTurn(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	store, _ := p.startRun(reconciling())
	require.NoError(t, state.PutNote(t.Context(), store, "kept", "bot", "Ledger/1"))
	require.NoError(t, state.PutNote(t.Context(), store, "shown", "pulls", "reviews", "7"))
	p.Write(".trueup/state/notes/pulls/reviews/8.json", "left by a pull request")
	turn := []string{"bot", "turns", "merge"}
	require.NoError(t, store.InTurn(t.Context(), turn, func(context.Context) error {
		p.Write("backup.tgz", p.MustRun("state", "export").Stdout)
		return nil
	}))

	require.Equal(t, 2, p.recall("state", "import", "backup.tgz", "--state", "new").Backup.Notes)
	restored := p.openState(p.Path("new"), state.Options{})
	note, _, err := state.GetNote[string](t.Context(), restored, "bot", "Ledger/1")
	require.NoError(t, err)
	require.Equal(t, "kept", note)
	claims, err := restored.ListNotes(t.Context(), turn...)
	require.NoError(t, err)
	require.Empty(t, claims)
	require.Equal(t, "killed", p.recall("history", "--state", "new").Runs[0].Result)
	require.NotContains(t, p.MustRun("apply", "--yes", "--state", "new").Stderr, "Waiting")
	p.requireSettled("--state", "new")
}

func TestBackupDuringAnApplyIsRecoveredLikeAKill(t *testing.T) {
	p := newProject(t)
	running := p.startStalledApply()
	p.MustRun("state", "export", "backup.tgz")
	require.NoError(t, running.cmd.Process.Kill())
	running.requireExit(-1)

	p.MustRun("state", "import", "backup.tgz", "--state", "new", "--up-to-date")
	require.Subset(t, p.managed(), p.managed("--state", "new"))
	require.NotEmpty(t, p.managed("--state", "new"))
	p.apply()
}

func TestOlderBackupDuplicatesNothingUnasked(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	p.MustRun("state", "export", "backup.tgz")
	p.declare(file("a", "2"), file("b", "1"))
	p.apply()

	p.Env = []string{"TRUEUP_STATE=restored"}
	require.Contains(t, p.MustRun("state", "import", "backup.tgz").Stdout, "adopt")
	refused := p.json("apply", "--yes")
	require.ErrorContains(t, refused.Errors, "--after-restore")
	require.Equal(t, "b", refused.Warnings[0].Address.Label)
	asking := p.onTerminal(p.Command("apply"))
	asking.answer("y\n")
	require.Contains(t, asking.answer("n\n"), "restored from a backup")
	asking.requireExit(1)

	adopted := `new fs.File { label = "b"; name = "b.txt"; content = "1"; adopt = "b.txt" }`
	p.declare(file("a", "2"), adopted)
	p.apply()
	p.declare(file("a", "2"), adopted, file("c", "1"))
	require.Empty(t, p.apply().Warnings)

	// The backup may have missed a whole stack.
	p.Write("other.pkl", forma("other", file("d", "1")))
	require.ErrorContains(t, p.json("apply", "--yes").Errors, "--after-restore")
	p.MustRun("apply", "--yes", "--after-restore")
	p.requireSettled()
}

func TestKilledImportReadsAsNothingAndIsRunAgain(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	p.MustRun("state", "export", "other.tgz")
	run := reconciling()
	_, log := p.startRun(run)
	for range 300 {
		require.NoError(t, log.Append())
	}
	run.Result = model.Succeeded
	require.NoError(t, log.End(run))
	p.MustRun("state", "export", "backup.tgz")

	// The kill may come too late, and then it is tried on another folder.
	for halfway := false; !halfway; {
		folder := t.TempDir()
		p.Env = []string{"TRUEUP_STATE=" + folder}
		importing := p.Command("state", "import", "backup.tgz")
		require.NoError(t, importing.Start())
		require.Eventually(t, func() bool {
			entries, _ := filepath.Glob(filepath.Join(folder, "stacks/app/*/*.entry"))
			return len(entries) > 0
		}, time.Minute, time.Millisecond)
		_ = importing.Process.Kill()
		_ = importing.Wait()
		_, err := os.Stat(filepath.Join(folder, "meta/repository.json"))
		halfway = err == nil
	}
	for _, args := range [][]string{{"apply", "--yes"}, {"inventory"}, {"state", "export", "half.tgz"}, {"state", "import", "other.tgz"}} {
		require.Equal(t, 1, p.json(args...).Status, args)
	}
	require.ErrorContains(t, p.json("state", "import", "other.tgz").Errors, "import has not finished")
	require.ErrorContains(t, p.json("simulate").Errors, "import has not finished")

	p.MustRun("state", "import", "backup.tgz")
	require.Equal(t, []string{"app/a"}, p.managed())
	p.requireSettled()
}

func TestStateMovesToABucketBetweenLayoutsAndBack(t *testing.T) {
	server := minio.Start(t)
	p := project{rig.NewProject(t), t}
	p.Env = append(server.Env(), "GITHUB_REPOSITORY=acme/infra")
	p.declare(generatedSecret)
	p.apply()
	password := p.Read("secret.txt")
	p.MustRun("state", "export", "local.tgz")

	action := []string{"--state", server.URL("action"), "--keeper", keeperOf("B")}
	require.ErrorContains(t, p.json("state", "import", "local.tgz", "--state", server.URL("action")).Errors, "needs a keeper")
	p.MustRun(append([]string{"state", "import", "local.tgz", "--up-to-date"}, action...)...)
	p.requireSecretSurvives(password, action...)

	exported := p.recall("state", "export", "action.tgz", "--state", server.URL("action")).Backup
	require.Equal(t, "acme/infra", exported.Repository)
	require.Empty(t, exported.KeyFile)
	service := []string{"--state", server.URL("service/42"), "--keeper", keeperOf("C")}
	move := append([]string{"state", "import", "action.tgz", "--up-to-date", "--old-keeper", keeperOf("B")}, service...)
	require.ErrorContains(t, p.json(append(move, "--repository", "acme/other")...).Errors, `belongs to repository "acme/infra"`)
	p.MustRun(move...)
	p.requireSecretSurvives(password, service...)
	require.ErrorContains(t, p.json("simulate", "--state", server.URL("service/42"), "--keeper", keeperOf("B")).Errors, "keeper cannot open")
	contents, err := p.openState(server.URL("service"), state.Options{Repository: "acme/infra", Prefix: "42"}).Load(t.Context())
	require.NoError(t, err)
	require.False(t, contents.Unmarked)
	require.Len(t, contents.Stacks["app"].Records, 2)

	p.MustRun("state", "export", "service.tgz", "--state", server.URL("service/42"))
	p.MustRun("state", "import", "service.tgz", "--state", "back", "--old-keeper", keeperOf("C"))
	p.requireSecretSurvives(password, "--state", "back")
}

func TestOlderBackupShowsWhatWasDeletedOrReplaced(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"), file("b", "1"))
	p.apply()
	p.MustRun("state", "export", "backup.tgz")
	replaced := `new fs.File { label = "a"; name = "new.txt"; content = "1" }`
	p.declare(replaced)
	p.apply()

	p.Env = []string{"TRUEUP_STATE=restored"}
	p.MustRun("state", "import", "backup.tgz")
	stopped := p.json("apply", "--yes")
	require.Equal(t, 3, stopped.Status)
	require.Len(t, stopped.Drift, 2)
	require.ErrorContains(t, p.json("apply", "--yes", "--force").Errors, "--after-restore")

	p.MustRun("state", "forget", "a", "--yes")
	p.declare(replaced + ` { adopt = "new.txt" }`)
	require.Equal(t, []string{"adopt app/a"}, p.apply().actions())
	require.Equal(t, []string{"app/a"}, p.managed())
}
