package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

// newRemoteProject keeps its state in MinIO. That sets this process's variables, so the test is not parallel.
func newRemoteProject(t *testing.T) project {
	p := project{rig.NewProject(t), t}
	p.Env = []string{"TRUEUP_STATE=" + minio.Start(t).URL("typo")}
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"} {
		p.Env = append(p.Env, name+"="+os.Getenv(name))
	}
	p.declare(file("a", "1"))
	return p
}

func TestEmptyRemoteStateNeedsItsOwnConfirmation(t *testing.T) {
	p := newRemoteProject(t)

	firstLine, _, _ := strings.Cut(p.MustRun("simulate").Stdout, "\n")
	require.Contains(t, firstLine, "s3://state/typo")
	refused := p.json("apply", "--yes")
	require.Contains(t, refused.NoStateAt, "s3://state/typo")
	require.ErrorContains(t, refused.Errors, "--new-state")
	require.Contains(t, p.onTerminal(p.Command("apply", "--yes")).requireExit(1), "--new-state")

	running := p.onTerminal(p.Command("apply"))
	require.Contains(t, running.answer("y\n"), "Start new state")
	running.answer("n\n")
	running.requireExit(1)
	require.False(t, p.Exists("a.txt"))

	p.MustRun("apply", "--yes", "--new-state")
	p.requireSettled()
	p.declare(file("a", "2"))
	require.Empty(t, p.apply().NoStateAt)
}

func TestRemoteStateBelongsToOneRepository(t *testing.T) {
	p := newRemoteProject(t)
	for _, args := range [][]string{{"init"}, {"remote", "add", "origin", "git@github.example:Acme/Infra.git"}} {
		require.NoError(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", p.Dir}, args...)...).Run())
	}
	p.MustRun("apply", "--yes", "--new-state")

	p.Env = append(p.Env, "GITHUB_REPOSITORY=acme/other")
	require.ErrorContains(t, p.json("simulate").Errors, `"acme/infra"`)
	require.ErrorContains(t, p.json("simulate", "--repository", "infra").Errors, "owner/name")
	p.requireSettled("--repository", "ACME/infra")
}
