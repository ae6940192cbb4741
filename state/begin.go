package state

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/trueup-iac/trueup/engine/model"
)

// Begin takes a stack's lease by writing the entry after from, which records the run. It returns a *HeldError while
// a live writer holds the stack, and otherwise ErrMoved if the log no longer ends at from. The caller must call End.
func (s *Store) Begin(ctx context.Context, from *model.StackState, run model.Run) (*Writer, error) {
	stack := from.Stack.Name
	if stack == "" || strings.Contains(stack, "/") || !utf8.ValidString(stack) {
		return nil, fmt.Errorf("%q cannot name a stack: use any text without a slash", stack)
	}
	lines, err := encodeEvents(model.Event{Run: &run})
	if err != nil {
		return nil, err
	}
	if err := s.claim(ctx); err != nil {
		return nil, err
	}
	end, dead, err := s.checkFree(ctx, stack)
	if err != nil {
		return nil, err
	}
	moved := fmt.Errorf("stack %q: %w", stack, ErrMoved)
	if end.head != from.Position {
		return nil, moved
	}
	// Runs that are killed young would otherwise lengthen every load for good.
	if end.head-end.snapshot >= longTail {
		if _, err := s.writeSnapshot(ctx, logPrefix(stack)); err == nil {
			end.snapshot = end.head
		}
	}

	w := s.newWriter(stack, end, run.Origin)
	won, err := w.writeEntry(ctx, &batch{lines: lines}, briefly)
	if err != nil {
		// The entry may have been written, and its lease should then be free at once.
		w.lock.abandon()
		return nil, err
	}
	if !won {
		w.lock.discard()
		if _, _, err := s.checkFree(ctx, stack); err != nil {
			return nil, err
		}
		return nil, moved
	}
	if dead != nil {
		_ = os.Remove(s.lockPath(dead.Writer))
	}
	w.start()
	return w, nil
}

func (s *Store) newWriter(stack string, end tail, origin model.Origin) *Writer {
	claim := newLease()
	claim.Origin = origin
	return &Writer{
		store:   s,
		stack:   stack,
		end:     end,
		claim:   claim,
		lock:    s.holdLock(claim.Writer),
		pending: newBatch(),
		wake:    make(chan struct{}, 1),

		snapshotting: semaphore.NewWeighted(1),
	}
}

// start hands the log to a goroutine, which has it to itself until the last entry.
func (w *Writer) start() {
	w.lease, w.endLease = context.WithCancelCause(w.store.open)
	w.lapse = time.AfterFunc(w.until(usableShare), w.expire)
	inUse, done := context.WithCancel(w.store.open)
	w.done = done
	w.store.writers.Go(func() {
		w.commitBatches()
		// A writer that has failed may still have cloud calls in flight, so it looks alive until End or Close.
		<-inUse.Done()
		w.lock.abandon()
	})
}
