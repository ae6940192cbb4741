package kills

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

type files = fakegithub.Files

const (
	stack = "app"
	// nodeType has ids that the cloud assigns, so nothing but trueup keeps it from making a resource twice.
	nodeType = "AWS::Drill::Node"
)

//go:embed testdata/node.json
var nodeSchema string

// world is one stack in a cloud of its own, with its state and one door to it.
type world struct {
	door
	t     *testing.T
	gates *gates
	cloud *fakeaws.Server
	// checkout holds the newest code, for the command line.
	checkout *rig.Project
	// env is for every process, and localRoot is the local plugin's folder.
	env       []string
	localRoot string

	// objects is the store, and prefix the state's place in it.
	objects fs.FS
	prefix  string
	urlOf   func(prefix string) string
	// dir is where objects lie, if they are in a folder.
	dir string
	log []entry
}

func newWorld(t *testing.T, in setting, server minio.Server) *world {
	w := &world{t: t, gates: &gates{}, checkout: rig.NewProject(t), localRoot: t.TempDir(), prefix: strings.ReplaceAll(t.Name(), "/", "-")}
	w.cloud = fakeaws.Start(t, fakeaws.Config{Types: fakeaws.Schemas(nodeSchema), AccessKey: minio.AccessKey})
	if in.store == bucket {
		w.objects, w.env = server.Files(t), server.Env()
		server.Endpoint = w.gates.before(t, server.Endpoint)
		w.urlOf = server.URL
	} else {
		w.dir = t.TempDir()
		w.objects, w.urlOf = os.DirFS(w.dir), func(prefix string) string { return "file://" + w.dir + "/" + prefix }
	}
	w.env = append(w.env, "AWS_ENDPOINT_URL="+w.gates.before(t, w.cloud.URL), "TMPDIR="+t.TempDir())
	w.door = map[string]func(*world) door{command: newCommandDoor, action: newActionDoor, service: newServiceDoor}[in.door](w)
	w.checkout.Env = w.commandLineEnv()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.printed())
		}
	})
	return w
}

func (w *world) commandLineEnv() []string {
	return slices.Concat(w.env, []string{"TRUEUP_STATE=" + w.urlOf(w.prefix), "TRUEUP_LOCAL_ROOT=" + w.localRoot})
}

// begin makes the first apply, which in a bucket is the only one that needs a person.
func (w *world) begin(code files) {
	w.t.Helper()
	w.checkout.MustRun("schema", nodeType)
	w.write(code)
	w.first(w.checkout.Files())
}

func (w *world) write(code files) {
	for name, content := range code {
		w.checkout.Write(name, content)
	}
}

// change gets new code approved. The next start applies it.
func (w *world) change(code files) {
	w.t.Helper()
	w.write(code)
	w.approve(code)
}

// killAt starts a run, and reports whether it lasted until the moment.
func (w *world) killAt(at moment) (killed bool) {
	w.t.Helper()
	set := w.setTrap(at, os.Kill)
	set.victim <- w.start()
	killed = w.wait()
	sprung := set.disarm()
	require.False(w.t, killed && !sprung, "something else killed the run")
	if door, lasts := w.door.(*serviceDoor); sprung && lasts {
		// A service outlives its work, so a kill that comes late still ends it.
		door.service.Kill()
		killed = true
	}
	w.gates.drain()
	return killed
}

// recover is the next run, with nothing added to it.
func (w *world) recover() {
	w.t.Helper()
	w.start()
	require.False(w.t, w.wait())
}

// requireDone requires that nothing is left for a person or for another run to do.
func (w *world) requireDone() {
	w.t.Helper()
	require.Empty(w.t, w.leftToAPerson())
	w.requireSettled()
}

func (w *world) requireSettled() {
	w.t.Helper()
	state := w.recorded()
	require.Empty(w.t, state.Intents)
	require.Equal(w.t, model.Succeeded, state.LastRun.Result)
	w.checkout.MustRun("simulate", "--detailed-exitcode")
}

// forma declares the stack on a target of either plugin.
func forma(imports, config, members string) files {
	return files{"main.pkl": fmt.Sprintf(`amends "@formae/forma.pkl"
import "@formae/formae.pkl"
%s

forma {
  new formae.Stack { label = %q }
  new formae.Target { label = "here"; config = %s }
%s}
`, imports, stack, config, members)}
}
