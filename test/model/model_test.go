// Package model_test plays seeded histories of commits, hand edits and faults against the real engine and the real
// state package, and checks these promises after each step:
//
//  1. Only what a person saw is applied, and an older commit never overwrites a newer one.
//  2. Nothing is destroyed by surprise.
//  3. A change made by hand is never overwritten or adopted silently.
//  4. A second simulation after an apply is empty.
//  5. A kill at any instant loses nothing: no orphan, no duplicate, no lock to clear.
//  6. A pull request reaches no write access and no secret, and a secret appears nowhere in clear.
//  7. Every apply ends, and gives a cause for what it did not do.
//
// TRUEUP_MODEL_HISTORIES says how many histories to play, and TRUEUP_MODEL_SEED the seed of the first.
// TRUEUP_MODEL_SWEEPS says for how many commits to try every pair of crashes.
//
// The seed gives the steps, the faults and the order in which requests are served. It does not give what happens
// inside a process between two requests: which events share a log entry, the order of a map, and the jitter of a
// back-off. Those can move a fault to a neighbouring request, so use -count to replay a failure that does not recur.
package model_test

import (
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

const stepsInAHistory = 8

func setting(t *testing.T, variable string, otherwise uint64) uint64 {
	t.Helper()
	text := os.Getenv(variable)
	if text == "" {
		return otherwise
	}
	number, err := strconv.ParseUint(text, 10, 64)
	require.NoError(t, err, variable)
	return number
}

// prepare readies the test process. A history takes turns anyway, and on one thread it is quicker and more repeatable.
func prepare(t *testing.T) {
	t.Helper()
	// Writers that die leave their lock files behind.
	t.Setenv("TMPDIR", t.TempDir())
	threads, growth := runtime.GOMAXPROCS(1), debug.SetGCPercent(800)
	t.Cleanup(func() {
		runtime.GOMAXPROCS(threads)
		debug.SetGCPercent(growth)
	})
}

// playOut plays one history in a bubble of its own, where waiting takes no time.
func playOut(t *testing.T, seed uint64, steps func(*history) []func()) (h *history) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		h = newHistory(seed)
		h.play(steps(h)...)
	})
	return h
}

func randomSteps(h *history) []func() {
	return append([]func(){h.retry}, slices.Repeat([]func(){h.step}, stepsInAHistory)...)
}

func TestRandomHistoriesBreakNoPromise(t *testing.T) {
	prepare(t)
	first, count := setting(t, "TRUEUP_MODEL_SEED", 1), setting(t, "TRUEUP_MODEL_HISTORIES", 20)
	fired, failures := map[string]int{}, 0
	for seed := first; seed < first+count && failures < 25; seed++ {
		h := playOut(t, seed, randomSteps)
		for name, times := range h.fired {
			fired[name] += times
		}
		if h.broken == "" {
			continue
		}
		if failures++; failures == 1 {
			t.Error(h.report())
		} else {
			t.Error(h.broken)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fired)) {
		t.Logf("%7d %s", fired[name], name)
	}
}
