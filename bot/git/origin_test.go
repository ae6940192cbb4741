package git_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot/git"
)

func TestOriginInEveryFormOfURL(t *testing.T) {
	dir := t.TempDir()
	originAfter := func(args ...string) string {
		require.NoError(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).Run())
		origin, err := git.Origin(t.Context(), dir)
		require.NoError(t, err)
		return origin
	}
	require.Empty(t, originAfter("init"))
	for _, url := range []string{
		"https://github.example/acme/infra.live", "https://user:token@github.example/acme/infra.live.git/",
		"git@github.example:acme/infra.live.git", "ssh://git@github.example:2222/acme/infra.live.git",
	} {
		require.Equal(t, "acme/infra.live", originAfter("config", "remote.origin.url", url), url)
	}
}
