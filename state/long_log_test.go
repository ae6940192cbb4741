package state

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

// counted counts the reads and listings of real objects, and the keys that the listings go through.
type counted struct {
	objects
	requests, listed atomic.Int32
}

func (c *counted) read(ctx context.Context, key string) ([]byte, error) {
	c.requests.Add(1)
	return c.objects.read(ctx, key)
}

func (c *counted) children(ctx context.Context, prefix string) ([]string, error) {
	c.requests.Add(1)
	return c.objects.children(ctx, prefix)
}

func (c *counted) walk(ctx context.Context, prefix string, visit func(string) bool) error {
	c.requests.Add(1)
	return c.objects.walk(ctx, prefix, func(key string) bool { c.listed.Add(1); return visit(key) })
}

func countedLoad(t *testing.T, url string) (*model.StackState, *counted) {
	s := open(t, url, Options{})
	count := &counted{objects: s.objects}
	s.objects = count
	return load(t, s, "net"), count
}

// killedRun appends entries at a pace that snapshots keep up with, and then stops as if killed.
func killedRun(t *testing.T, url string, position uint64, appends int) uint64 {
	s, from := open(t, url, Options{}), model.NewStackState("net")
	from.Position = position
	w, err := s.Begin(t.Context(), from, started)
	require.NoError(t, err)
	for n := range appends {
		require.NoError(t, w.Append(put("net", n%5)))
		synctest.Wait()
	}
	require.NoError(t, s.Close())
	return w.end.head
}

func TestALongLogOpensLikeANewOne(t *testing.T) {
	for name, runs := range map[string]struct{ count, appends int }{
		"one long killed run":       {1, 9_999},
		"many killed runs":          {200, 49},
		"runs killed as they begin": {300, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", t.TempDir())
			synctest.Test(t, func(t *testing.T) {
				fresh, url := memURL(), memURL()
				apply(t, open(t, fresh, Options{}), "net", put("net", 0))
				_, young := countedLoad(t, fresh)

				var position uint64
				for range runs.count {
					position = killedRun(t, url, position, runs.appends)
				}
				stack, old := countedLoad(t, url)
				require.EqualValues(t, runs.count*(runs.appends+1), stack.Position)
				assert.Len(t, stack.Records, min(runs.appends, 5))
				assert.LessOrEqual(t, old.requests.Load(), young.requests.Load()+longTail, "one round of parallel reads")
				assert.LessOrEqual(t, int(old.listed.Load()), longTail+2)

				apply(t, open(t, url, Options{}), "net", puts("net", snapshotAfterEntries)...)
				_, ended := countedLoad(t, url)
				assert.LessOrEqual(t, ended.requests.Load(), young.requests.Load())
				t.Logf("requests: %d new, %d killed, %d after a run", young.requests.Load(), old.requests.Load(), ended.requests.Load())
			})
		})
	}
}

func TestALargeStackIsNotRewrittenEveryFewEntries(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, faults *faulty, _ *Store) {
		var written atomic.Int32
		faults.creates(func(key string, create func() error) error {
			if strings.HasSuffix(key, snapshotSuffix) {
				written.Add(1)
			}
			return create()
		})
		large := put("net", 0)
		large.Put.Observed["Text"] = model.String(strings.Repeat("x", 4*longTail*snapshotBytesPerEntry))
		w.Queue(large)
		for range 4 * longTail {
			require.NoError(t, w.Append(target))
			synctest.Wait()
		}
		assert.EqualValues(t, 1, written.Load())
	})
}
