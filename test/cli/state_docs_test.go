package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

func TestCommandsOfTheDayTwoPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/day-two.md")
	require.NoError(t, err)
	server := minio.Start(t)
	p := project{rig.NewProject(t), t}
	p.Env = append(server.Env(), "KEEPER="+keeperOf("B"), "NEW_KEEPER="+keeperOf("C"))
	p.declare(file("motd", "hello"), generatedSecret)
	p.apply()
	password := p.Read("secret.txt")

	trueup := p.Command()
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		script := `trueup() { "$0" "$@"; }` + "\n" + strings.ReplaceAll(block[1], "acme-state", server.Bucket)
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script, trueup.Path)
		shell.Dir, shell.Env = trueup.Dir, trueup.Env
		printed, err := shell.CombinedOutput()
		require.NoError(t, err, "%s\n%s", block[1], printed)
	}

	require.Empty(t, p.managed())
	require.Contains(t, p.Read("resources.json"), "secret.txt")
	p.requireSecretSurvives(password, "--state", server.URL("action-2"), "--keeper", keeperOf("C"))
}
