package bot

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

var sampleFlag = flag.String("sample", "", "a new folder in which TestWriteStateSample leaves its state")

const sampleResources = `local password = new formae.Password { label = "password"; length = 12 }
  password
  local dir = new fs.Directory { label = "dir"; name = "www" }
  dir
  new fs.File { label = "page"; name = "index.html"; directory = dir.res.path; content = "in \(dir.res.path)"; protect = true }
  new fs.EnvFile {
    label = "env"; name = "app.env"; ignore { "mode" }; dependsOn { dir }
    variables {
      new { key = "TOKEN"; value = formae.secret("TOKEN") }
      new { key = "PASSWORD"; value = password.res.value }
      new { key = "BASE64"; value = formae.base64(dir.res.path) }
      new { key = "JSON"; value = new JsonRenderer { indent = "" }.renderValue(List(dir.res.path)) }
    }
  }
  new Annotated { label = "kinds"; extra { ["$name"] = true; ["nothing"] = formae.explicitNull; ["ratio"] = 0.5 } }`

func sampleStack(entries ...string) files {
	declared := stack("App", append([]string{sampleResources}, entries...)...)
	declared["App.pkl"] = strings.Replace(declared["App.pkl"], `"App"`, `"App"; description = "A sample"`, 1) +
		"\nlocal class Annotated extends formae.Password { extra: Mapping<String, Any> }\n"
	return declared
}

// TestWriteStateSample makes the sample of a new state format. Leases name their host, so give it another name:
//
//	unshare -ru sh -c 'hostname sample && go test ./test/bot -run TestWriteStateSample -sample "$PWD/state/testdata/format-N"'
func TestWriteStateSample(t *testing.T) {
	if *sampleFlag == "" {
		t.Skip("give a folder with -sample")
	}
	w, service := prepare(t, infra)
	service.Env = []string{"TRUEUP_SECRET_TOKEN=sample token"}
	service.Start()
	w.settle()
	w.deploy(sampleStack(file("a", "1"), file("old", "1")))
	w.deploy(sampleStack(file("a", "2")))

	// A create that fails leaves an abandoned intent, and a stack that waits in the ledger.
	w.merge(w.propose(stack("broken", `new fs.File { label = "lost"; name = "lost"; directory = "nowhere" }`)))
	w.push(stack("held", file("pushed", "1")))

	patched := w.propose(sampleStack(file("a", "2"), file("patched", "1")))
	w.patch(patched)
	w.say(patched, "/simulate")
	w.byHand("a", "by hand")
	w.CheckDrift()
	w.settle()
	w.say(w.requireDriftPull(), "/revert a")
	service.Stop()

	folder := stateFolder(w, service)
	leaveIntentOpen(t, folder)
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(name, "locks/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		require.NotContains(t, string(content), os.TempDir())
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(*sampleFlag, name)), 0o755))
		return os.WriteFile(filepath.Join(*sampleFlag, name), content, 0o644)
	}))
}

// leaveIntentOpen applies a new stack whose third entry, the result of its create, cannot be written.
func leaveIntentOpen(t *testing.T, folder string) {
	require.NoError(t, os.MkdirAll(filepath.Join(folder, "stacks/open/99999999/96-3.entry"), 0o700))
	p := rig.NewProject(t)
	p.Write("open.pkl", stack("open", file("unsure", "1"))["open.pkl"])
	result := p.Run("apply", "--yes", "--state", folder, "--lease-term", "10s")
	require.Equal(t, 1, result.Status, result)
}
