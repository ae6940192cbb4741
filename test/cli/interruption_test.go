package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// manyFiles is enough for an apply's progress to overfill a pipe. An apply whose progress nobody reads therefore
// stalls half-way, however fast the machine is.
const manyFiles = 600

func (p project) declareMany() {
	p.declare(fmt.Sprintf(`for (n in IntSeq(1, %d)) {
    new fs.File { label = "\(n)-" + "x".repeat(100); name = "\(n).txt"; content = "\(n)" }
  }`, manyFiles))
}

// startApply returns an apply whose standard error the test reads.
func (p project) startApply() process {
	p.t.Helper()
	cmd := p.Command("apply", "--yes")
	stderr, err := cmd.StderrPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())
	return process{t: p.t, cmd: cmd, output: stderr}
}

func (p project) startStalledApply() process {
	p.t.Helper()
	p.declareMany()
	running := p.startApply()
	running.until("created")
	return running
}

func (p project) countFiles() int {
	p.t.Helper()
	files, err := filepath.Glob(p.Path("*.txt"))
	require.NoError(p.t, err)
	return len(files)
}

func (p project) requireAllManaged() {
	p.t.Helper()
	require.Equal(p.t, manyFiles, p.countFiles())
	require.Len(p.t, p.managed(), manyFiles)
}

func TestSecondApplyWaitsForTheFirst(t *testing.T) {
	p := newProject(t)
	first := p.startStalledApply()
	second := p.startApply()
	require.Contains(t, second.until("Waiting"), "app")

	first.requireExit(0)
	require.NotContains(t, second.requireExit(0), "creating")
	p.requireAllManaged()
	p.requireSettled()
}

func TestAppliesStartedTogetherCreateEachResourceOnce(t *testing.T) {
	p := newProject(t)
	p.declare(site("v1", "hello"))

	first, second := p.startApply(), p.startApply()
	progress := first.requireExit(0) + second.requireExit(0)
	require.Equal(t, 2, strings.Count(progress, "created"), progress)
	p.requireSettled()
}

func TestKilledApplyIsRecovered(t *testing.T) {
	p := newProject(t)
	running := p.startStalledApply()
	require.NoError(t, running.cmd.Process.Kill())
	running.requireExit(-1)
	require.Less(t, len(p.managed()), manyFiles)

	p.apply()
	p.requireAllManaged()
	p.MustRun("destroy", "--yes", "main.pkl")
	require.Zero(t, p.countFiles())
}

func TestFirstSignalRecordsWhatIsInFlight(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newProject(t)
			running := p.startStalledApply()
			require.NoError(t, running.cmd.Process.Signal(signal))
			require.Contains(t, running.requireExit(1), "did not finish")
			require.Less(t, p.countFiles(), manyFiles)
			require.Len(t, p.managed(), p.countFiles())

			p.apply()
			p.requireAllManaged()
		})
	}
}

func TestSecondSignalEndsTheProcess(t *testing.T) {
	p := newProject(t)
	cmd := p.Command("apply", "--yes")
	// The plan overfills the pipe, and a process stuck in a write cannot wind down.
	p.declareMany()
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	process{t: t, output: stdout}.until("create")

	go func() {
		for cmd.Process.Signal(syscall.SIGTERM) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	require.ErrorContains(t, cmd.Wait(), "terminated")
}
