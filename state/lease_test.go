package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

var errOutage = errors.New("the store is unreachable")

func heldThenMoved(t *testing.T, url string) {
	first, second := open(t, url, Options{}), open(t, url, Options{})
	w, stale := begin(t, first, "net"), model.NewStackState("net")
	_, err := second.Begin(t.Context(), stale, started)
	var held *HeldError
	require.ErrorAs(t, err, &held)
	assert.Equal(t, started.Origin, held.Origin)
	assert.Contains(t, held.Holder, "pid")
	apply(t, second, "app")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, second.AwaitFree(ctx, "net"), context.DeadlineExceeded)
	freed := make(chan error)
	go func() { freed <- second.AwaitFree(t.Context(), "net") }()
	require.NoError(t, w.End(succeeded))
	require.NoError(t, <-freed)
	assert.NoFileExists(t, w.lock.Path())

	for _, stale.Position = range []uint64{0, 1, 3} {
		_, err = second.Begin(t.Context(), stale, started)
		require.ErrorIs(t, err, ErrMoved)
	}
}

// race runs attempt on eight stores at once.
func race(t *testing.T, url string, options Options, attempt func(s *Store)) {
	var racers sync.WaitGroup
	for range 8 {
		s := open(t, url, options)
		racers.Go(func() { attempt(s) })
	}
	racers.Wait()
}

func oneOfManyBegins(t *testing.T, url string) {
	for _, stack := range []string{"a", "b", "c"} {
		var winners atomic.Int32
		race(t, url, Options{Repository: "acme/infra"}, func(s *Store) {
			if _, err := s.Begin(t.Context(), model.NewStackState(stack), started); err == nil {
				winners.Add(1)
			} else {
				assert.ErrorAs(t, err, new(*HeldError))
			}
		})
		assert.EqualValues(t, 1, winners.Load())
	}
}

func deadHolderIsFreeAtOnce(t *testing.T, url string) {
	first, second := open(t, url, Options{}), open(t, url, Options{})
	w := begin(t, first, "net")
	require.NoError(t, first.Close())
	require.ErrorIs(t, w.Append(put("net", 0)), errClosed)
	require.ErrorIs(t, context.Cause(w.Lease()), errClosed)
	assert.True(t, load(t, second, "net").Unfinished())
	apply(t, second, "net")
	assert.NoFileExists(t, w.lock.Path())
}

func silentHolderIsFenced(t *testing.T, url string) {
	first, second := open(t, url, Options{LeaseTerm: 300 * time.Millisecond}), open(t, url, Options{})
	resume := make(chan struct{})
	inject(first).creates(func(key string, create func() error) error {
		if strings.HasSuffix(key, "-2"+entrySuffix) {
			<-resume
		}
		return create()
	})
	w := begin(t, first, "net")
	appended := make(chan error)
	go func() { appended <- w.Append(put("net", 0)) }()

	require.NoError(t, second.AwaitFree(t.Context(), "net"))
	<-w.Lease().Done()
	apply(t, second, "net", put("net", 1))
	close(resume)
	require.ErrorIs(t, <-appended, ErrFenced)
	require.ErrorIs(t, w.Append(put("net", 2)), ErrFenced)
	require.ErrorIs(t, w.End(succeeded), ErrFenced)
	assert.Equal(t, map[model.Address]*model.Record{address("net", 1): put("net", 1).Put}, load(t, second, "net").Records)
}

func idleWriterRenews(t *testing.T, url string) {
	s := open(t, url, Options{LeaseTerm: 200 * time.Millisecond})
	w := begin(t, s, "net")
	w.Queue(put("net", 0))
	for load(t, s, "net").Position < 4 {
		time.Sleep(20 * time.Millisecond)
	}
	assert.Len(t, load(t, s, "net").Records, 1)
	require.NoError(t, w.End(succeeded))
}

func failedWritesAreRecordedOnce(t *testing.T, url string) {
	for stack, fail := range map[string]func(create func() error) error{
		"refused":        func(func() error) error { return errOutage },
		"answer lost":    func(create func() error) error { return errors.Join(create(), errOutage) },
		"client retried": func(create func() error) error { return errors.Join(create(), create()) },
		"conflict":       func(func() error) error { return errTaken },
	} {
		s := open(t, url, Options{Repository: "acme/infra", Prefix: stack})
		var tried sync.Map
		inject(s).creates(func(key string, create func() error) error {
			if _, again := tried.LoadOrStore(key, true); again {
				return create()
			}
			return fail(create)
		})
		apply(t, s, stack, puts(stack, 2)...)
		assert.EqualValues(t, 4, load(t, s, stack).Position, stack)
		assert.Len(t, load(t, s, stack).Records, 2, stack)
	}
}

func ignoredConditionsAreRefused(t *testing.T, url string) {
	s := open(t, url, Options{Repository: "acme/infra"})
	inject(s).creates(func(_ string, create func() error) error { _ = create(); return nil })
	_, err := s.Begin(t.Context(), model.NewStackState("net"), started)
	require.ErrorContains(t, err, "ignores conditional writes")
	assert.Equal(t, []string{probeKey}, allKeys(t, s))
}

// withFakeClock gives a test a writer with the default term, and minutes that pass at once.
func withFakeClock(t *testing.T, test func(t *testing.T, w *Writer, faults *faulty, other *Store)) {
	t.Setenv("TMPDIR", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		url := memURL()
		s := open(t, url, Options{})
		faults := inject(s)
		test(t, begin(t, s, "net"), faults, open(t, url, Options{}))
	})
}

func TestALeaseOutlivesItsTermWhileRenewed(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, _ *faulty, other *Store) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*defaultLeaseTerm)
		defer cancel()
		require.ErrorIs(t, other.AwaitFree(ctx, "net"), context.DeadlineExceeded)
		require.NoError(t, w.Lease().Err())
	})
}

func TestAnOutageStopsCloudCallsBeforeTheLeaseExpires(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, faults *faulty, other *Store) {
		faults.creates(func(string, func() error) error { return errOutage })
		<-w.Lease().Done()
		require.ErrorContains(t, context.Cause(w.Lease()), "could not be renewed")
		time.Sleep(defaultLeaseTerm / 4)
		_, err := other.Begin(t.Context(), load(t, other, "net"), started)
		require.ErrorAs(t, err, new(*HeldError))

		faults.onCreate.Store(nil)
		require.NoError(t, w.Append(put("net", 0)), "nobody took the stack, so a late result is still recorded")
	})
}

func TestAnEndlessOutageFailsTheWriter(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, faults *faulty, other *Store) {
		faults.creates(func(string, func() error) error { return errOutage })
		err := w.Append(put("net", 0))
		require.ErrorIs(t, err, ErrFenced)
		require.ErrorIs(t, err, errOutage)
		require.ErrorIs(t, w.End(succeeded), ErrFenced)
		apply(t, other, "net")
	})
}

func TestAWriteThatLandsWhileReadsFailIsRecognised(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, faults *faulty, other *Store) {
		faults.creates(func(_ string, create func() error) error { return errors.Join(create(), errOutage) })
		faults.reads(func(string) error { return errOutage })
		time.AfterFunc(10*time.Second, func() { faults.onRead.Store(nil) })
		require.NoError(t, w.Append(put("net", 0)))
		assert.EqualValues(t, 2, load(t, other, "net").Position)
	})
}

func TestAFailedWriterHoldsOnUntilItEnds(t *testing.T) {
	for _, failure := range []error{fs.ErrPermission, errUnsynced} {
		withFakeClock(t, func(t *testing.T, w *Writer, faults *faulty, other *Store) {
			faults.creates(func(_ string, create func() error) error {
				if errors.Is(failure, errUnsynced) {
					assert.NoError(t, create())
				}
				return failure
			})
			require.ErrorIs(t, w.Append(put("net", 0)), failure)
			require.ErrorIs(t, context.Cause(w.Lease()), failure)
			_, err := other.Begin(t.Context(), load(t, other, "net"), started)
			require.ErrorAs(t, err, new(*HeldError))
			require.ErrorIs(t, w.End(succeeded), failure)
			apply(t, other, "net")
		})
	}
}

func TestAFailedSnapshotIsNoFailure(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, faults *faulty, other *Store) {
		require.NoError(t, w.Append(puts("net", 3000)...))
		var tried bool
		faults.creates(func(key string, create func() error) error {
			if strings.HasSuffix(key, snapshotSuffix) {
				tried = true
				return errOutage
			}
			return create()
		})
		require.NoError(t, w.End(succeeded))
		assert.True(t, tried)
		assert.Len(t, load(t, other, "net").Records, 3000)
	})
}

func TestADeadHolderOnAnotherMachineExpires(t *testing.T) {
	withFakeClock(t, func(t *testing.T, w *Writer, _ *faulty, other *Store) {
		require.NoError(t, w.store.Close())
		require.NoError(t, os.Remove(w.lock.Path()))
		require.NoError(t, other.AwaitFree(t.Context(), "net"))
		assert.True(t, time.Now().After(w.claim.Expires))
		apply(t, other, "net")
	})
}

func TestAHolderWhoseClockRanAheadExpiresToo(t *testing.T) {
	withFakeClock(t, func(t *testing.T, _ *Writer, _ *faulty, s *Store) {
		future, key := time.Now().AddDate(1, 0, 0), logKey(logPrefix("app"), 1, entrySuffix)
		_, err := createDocument(t.Context(), s, key, entry{Stack: "app", Position: 1, Lease: &lease{
			Writer: "../..", Renewed: future, Expires: future.Add(time.Minute),
		}})
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		require.NoError(t, s.AwaitFree(ctx, "app"))
		apply(t, s, "app")
	})
}
