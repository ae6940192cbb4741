package histories

import (
	"io/fs"
	"maps"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
)

// setting reads a number from a variable, which is how the long mode is asked for.
func setting(t *testing.T, variable string, usual int) int {
	text := os.Getenv(variable)
	if text == "" {
		return usual
	}
	number, err := strconv.Atoi(text)
	require.NoError(t, err, variable)
	return number
}

// tally counts what happened, by kind.
type tally struct {
	mutex  sync.Mutex
	counts map[string]int
}

func (t *tally) add(kind string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.counts[kind]++
}

// A seed fixes every choice, but not the order of the calls that a flow makes at once, so a failure may take a few
// runs to come back.
func TestRandomHistoriesBreakNoPromise(t *testing.T) {
	first, count := setting(t, "TRUEUP_TEST_FLOW_SEED", 1), setting(t, "TRUEUP_TEST_FLOW_HISTORIES", 2)
	length := setting(t, "TRUEUP_TEST_FLOW_STEPS", 10)
	// A writer that dies leaves its lock file there.
	t.Setenv("TMPDIR", t.TempDir())
	evaluator := forma.NewEvaluator(forma.Options{Packages: map[string]fs.FS{"mem": os.DirFS("testdata/mem")}})
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		require.NoError(t, evaluator.Close())
		t.Log(maps.Clone(seen.counts))
	})
	for seed := first; seed < first+count; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed, evaluator, seen)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("To run it again: TRUEUP_TEST_FLOW_SEED=%d TRUEUP_TEST_FLOW_HISTORIES=1 TRUEUP_TEST_FLOW_STEPS=%d\n%s", seed, length, w.story())
				}
			})
			seen.add("histories")
			w.deploy()
			for range length {
				w.step()
			}
			w.rest()
			w.converge()
		})
	}
}

// step has something go wrong, people act, and the bot do some or all of its work.
func (w *world) step() {
	w.seen.add("steps")
	if w.chance(60) {
		w.arm()
	}
	w.act()
	switch {
	case w.chance(10):
		w.rest()
	case w.chance(20):
		w.work(w.random.IntN(3))
	default:
		w.work(mostTasks)
	}
}
