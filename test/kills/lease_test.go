package kills

import (
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/minio"
)

const (
	shortestTerm = "TRUEUP_LEASE_TERM=10s"
	usualTerm    = "TRUEUP_LEASE_TERM=2m"
)

// chain changes one resource at a time: it makes three, and then updates one.
func chain(generation string) []node {
	return []node{
		{name: "first-" + generation},
		{name: "second-" + generation, owner: "first-" + generation},
		{name: "third-" + generation, owner: "second-" + generation},
		{name: "kept", peer: "third-" + generation},
	}
}

func oneValue(generation string) []node { return []node{{name: "kept", value: generation}} }

func (w *world) requireWhole(of estate, generation int) {
	w.t.Helper()
	require.Equal(w.t, damage{}, w.damage(of, generation))
	w.requireDone()
}

// moveToAnotherMachine hides the lock files of the runs so far.
func (w *world) moveToAnotherMachine() {
	w.setVariables("TMPDIR=" + w.t.TempDir())
	if w.dir != "" {
		require.NoError(w.t, os.RemoveAll(filepath.Join(w.dir, w.prefix, "locks")))
	}
}

// requireWaitedOut requires that the entry after the first known ones was written once their lease had expired.
func (w *world) requireWaitedOut(known int) {
	w.t.Helper()
	log := w.readLog(nil)
	dead, next := log[known-1].lease, log[known].lease
	require.NotEqual(w.t, dead.Writer, next.Writer)
	require.False(w.t, next.Renewed.Before(dead.Expires), "a lease until %s was taken at %s", dead.Expires, next.Renewed)
}

// TestLeases runs its cases at once, whatever -parallel says, since they mostly wait.
func TestLeases(t *testing.T) {
	t.Parallel()
	server := minio.Run(t)
	var running sync.WaitGroup
	run := func(name string, test func(*testing.T, *world), settings []setting) {
		for _, in := range settings {
			running.Go(func() { t.Run(name+"/"+in.String(), func(t *testing.T) { test(t, newWorld(t, in, server)) }) })
		}
	}
	run("another machine", anotherMachineWaitsOutADeadWriter, sample(setting{command, folder}, setting{action, bucket}))
	run("pause", aWriterThatWakesLateChangesNothing, sample(setting{command, folder}, setting{command, bucket}, setting{service, bucket}))
	running.Wait()
}

func anotherMachineWaitsOutADeadWriter(t *testing.T, w *world) {
	estate := nodes(everyChange)
	w.begin(estate.code(0))
	w.setVariables(shortestTerm)
	w.change(estate.code(1))
	require.True(t, w.killAt(moment{kind: create, nth: 2, done: true}))
	known := len(w.readLog(nil))

	w.moveToAnotherMachine()
	w.setVariables(usualTerm)
	w.recover()
	w.requireWaitedOut(known)
	w.requireWhole(estate, 1)
}

func aWriterThatWakesLateChangesNothing(t *testing.T, w *world) {
	// It wakes with a result to record and more to create, or with an intent just recorded and the call yet to make.
	estate, at := nodes(chain), moment{kind: create, nth: 1, done: true}
	if w.dir == "" {
		estate, at = nodes(oneValue), moment{kind: logWrite, holding: `"intend"`, nth: 1, done: true}
	}
	w.begin(estate.code(0))
	w.setVariables(shortestTerm)
	w.change(estate.code(1))
	pause := w.setTrap(at, syscall.SIGSTOP)
	sleeper := w.start()
	pause.victim <- sleeper
	await(t, pause.sprung)
	w.gates.drain()
	awaitSleeper := w.setAside()

	w.setVariables(usualTerm)
	known := len(w.readLog(nil))
	w.recover()
	w.requireWaitedOut(known)
	w.change(estate.code(2))
	w.recover()
	log, calls := w.readLog(nil), w.cloud.Mutations()

	require.NoError(t, sleeper.Signal(syscall.SIGCONT))
	awaitSleeper()
	w.gates.drain()
	require.Equal(t, calls, w.cloud.Mutations())
	require.Equal(t, log, w.readLog(nil))
	w.requireWhole(estate, 2)
}
