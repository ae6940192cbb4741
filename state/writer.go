package state

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"

	"github.com/trueup-iac/trueup/engine/model"
)

// These are shares of a lease's term, from the start of its newest write. What is left after the usable share allows
// for cloud calls in flight, and for clocks that disagree.
const (
	renewalShare = 1.0 / 4
	usableShare  = 2.0 / 3
)

var errEnded = errors.New("the run has ended")

// Writer appends to one stack's log while it holds the lease, which it renews by itself. It is safe for concurrent use.
type Writer struct {
	store *Store
	stack string
	lock  lockFile
	done  context.CancelFunc

	lease    context.Context
	endLease context.CancelCauseFunc
	lapse    *time.Timer

	// These belong to the goroutine that commits.
	claim   lease
	end     tail
	written int

	// snapshotting is held while a snapshot is written, and guards its size.
	snapshotting *semaphore.Weighted
	snapshotSize int

	wake    chan struct{}
	mu      sync.Mutex
	pending *batch
	stopped error // why nothing more is accepted
}

// batch is the events that will share one entry.
type batch struct {
	lines   []byte
	awaited bool
	last    bool
	done    chan struct{}
	err     error
}

func newBatch() *batch { return &batch{done: make(chan struct{})} }

func (b *batch) finish(err error) {
	b.err = err
	close(b.done)
}

// Lease ends, with a cause, when the writer is fenced or has ended, and well before its lease could expire. No cloud
// call may start after that. Append still records results for as long as nobody else has taken the stack.
func (w *Writer) Lease() context.Context { return w.lease }

// Append returns once the events, and all that were queued before them, are durable. They are recorded together or
// not at all. Concurrent callers share a write. It returns ErrFenced once the lease is lost.
func (w *Writer) Append(events ...model.Event) error {
	lines, err := encodeEvents(events...)
	if err != nil {
		return err
	}
	return w.commit(lines, false)
}

// Queue adds events to the next write without waiting for it. Any failure is reported by Append or End.
func (w *Writer) Queue(events ...model.Event) {
	lines, err := encodeEvents(events...)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.stopped != nil:
	case err != nil:
		// What follows may rest on these events, so it cannot be recorded without them.
		w.stopped = err
		w.endLease(err)
	default:
		w.pending.lines = append(w.pending.lines, lines...)
	}
}

// End records the run's result and frees the lease. If it fails, the stack is left as by a process that died.
func (w *Writer) End(run model.Run) error {
	defer w.done()
	lines, err := encodeEvents(model.Event{Run: &run})
	if err == nil {
		err = w.commit(lines, true)
	}
	if err != nil {
		w.stop(err)
		w.lock.abandon()
		return err
	}
	w.lock.discard()
	// The log is complete without its mark.
	_ = w.store.markEnd(w.store.open, w.stack, w.end.head)
	w.snapshotAtEnd()
	return nil
}

func (w *Writer) commit(lines []byte, last bool) error {
	w.mu.Lock()
	joined, err := w.pending, w.stopped
	if err == nil {
		joined.lines, joined.awaited, joined.last = append(joined.lines, lines...), true, last
		if last {
			w.stopped = errEnded
		}
	}
	w.mu.Unlock()
	if err != nil {
		return err
	}
	w.signal()
	<-joined.done
	return joined.err
}

func (w *Writer) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// stop refuses all further events.
func (w *Writer) stop(cause error) {
	w.mu.Lock()
	if w.stopped == nil {
		w.stopped = cause
	}
	w.mu.Unlock()
	w.endLease(cause)
	w.signal()
}

// commitBatches writes one entry at a time, until the writer ends or fails.
func (w *Writer) commitBatches() {
	defer w.lapse.Stop()
	for {
		next, err := w.nextBatch()
		if err != nil {
			w.stop(err)
			// Now that the writer has stopped, nobody joins the pending batch.
			w.pending.finish(err)
			return
		}
		if err = w.commitBatch(next); err != nil {
			w.stop(err)
			next.finish(err)
			w.pending.finish(err)
			return
		}
		if next.last {
			w.stop(errEnded)
			next.finish(nil)
			return
		}
		w.lapse.Reset(w.until(usableShare))
		w.snapshotIfDue()
		// A process that wakes from a pause may get here before its timer fires, and its caller would call the cloud.
		if w.until(usableShare) <= 0 {
			w.expire()
		}
		next.finish(nil)
	}
}

// nextBatch waits until a caller awaits the pending batch, or the lease is due for renewal.
func (w *Writer) nextBatch() (*batch, error) {
	renewal := time.After(w.until(renewalShare))
	for due := false; ; {
		w.mu.Lock()
		next, stopped := w.pending, w.stopped
		ready := next.awaited || due && stopped == nil
		if ready {
			w.pending = newBatch()
		}
		w.mu.Unlock()
		if ready {
			return next, nil
		} else if stopped != nil {
			return nil, stopped
		}
		select {
		case <-w.wake:
		case <-renewal:
			due = true
		case <-w.store.open.Done():
			return nil, errClosed
		}
	}
}

// commitBatch keeps trying for a whole term. A write that is given up may yet land, so no other can follow it.
func (w *Writer) commitBatch(next *batch) error {
	if w.store.open.Err() != nil {
		return errClosed
	}
	won, err := w.writeEntry(w.store.open, next, backoff.WithMaxElapsedTime(w.store.options.LeaseTerm))
	if err == nil && !won {
		err = errors.New("another run has taken it")
	}
	if err != nil {
		return fmt.Errorf("stack %q: %w: %w", w.stack, ErrFenced, err)
	}
	return nil
}

// writeEntry reports whether the log's next position became this writer's. Every entry but the last renews the lease.
func (w *Writer) writeEntry(ctx context.Context, next *batch, patience backoff.RetryOption) (won bool, err error) {
	claim := w.claim
	claim.Renewed = time.Now()
	claim.Expires = claim.Renewed.Add(w.store.options.LeaseTerm)
	head := entry{Stack: w.stack, Position: w.end.head + 1}
	if !next.last {
		head.Lease = &claim
	}
	key := logKey(logPrefix(w.stack), head.Position, entrySuffix)
	data, err := pack(key, head, next.lines)
	if err != nil {
		return false, err
	}
	if won, err = w.store.create(ctx, key, data, patience); won {
		w.claim, w.end.head = claim, head.Position
		w.written += len(data)
	}
	return won, err
}

// until returns the time left before a share of the lease's term has passed. It asks the wall clock too, since the
// monotonic one stands still while a machine sleeps.
func (w *Writer) until(share float64) time.Duration {
	return time.Duration(share*float64(w.store.options.LeaseTerm)) - max(time.Since(w.claim.Renewed), time.Since(w.claim.Renewed.Round(0)))
}

func (w *Writer) expire() {
	w.endLease(fmt.Errorf("the lease on stack %q could not be renewed in time at %s", w.stack, w.store.place))
}
