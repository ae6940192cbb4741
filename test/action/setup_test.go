package action

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/trueup-iac/trueup/test/rig"
)

const (
	checkout      = "../.."
	installScript = "scripts/action-install.sh"
	pklPins       = "scripts/getpkl/apple.txt"
)

// unpack copies the files that the action needs, short of a build, to folder.
func unpack(t *testing.T, folder string) {
	for _, name := range []string{"action.yml", "go.mod", installScript, pklPins} {
		write(t, filepath.Join(folder, name), read(t, filepath.Join(checkout, name)))
	}
}

// machine returns a runner's variables. The stand-ins keep their notes in the folder standIns.
func machine(t *testing.T, standIns string) []string {
	env, err := rig.Environment(t.TempDir())
	require.NoError(t, err)
	binary, err := rig.Binary()
	require.NoError(t, err)
	return append(env, "PATH="+testdata(t, "bin")+":"+os.Getenv("PATH"), "STAND_INS="+standIns, "BUILT_TRUEUP="+binary)
}

func testdata(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	require.NoError(t, err)
	return path
}

func write(t *testing.T, file, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o644))
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(content)
}

type step struct {
	Uses, Run string
	With      map[string]string
}

type workflow struct {
	On struct {
		Push struct{ Branches []string }
	}
	Jobs map[string]struct {
		RunsOn      string `yaml:"runs-on"`
		Permissions map[string]string
		Steps       []step
	}
}

func workflowFile(flow string) string { return ".github/workflows/trueup-" + flow + ".yml" }

func parse[T any](t *testing.T, text string) (parsed T) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}
