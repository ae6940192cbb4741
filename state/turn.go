package state

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// ErrTurnLost ends the work of a process that could not renew its turn in time, so that another may have it.
var ErrTurnLost = errors.New("the turn could not be renewed in time")

// partingTime bounds each last call of a turn. A stopped process has only seconds left, and a claim that stays behind
// expires by itself.
const partingTime = 2 * time.Second

// turn is one process's claim on a subject. A claimant writes a note of its own and then lists the others. Of two that
// do so at once at least one sees the other and withdraws, and a turn that has ended leaves nothing behind.
type turn struct {
	store   *Store
	subject []string
	claim   lease
	// renewed is when the last write of the claim began.
	renewed atomic.Pointer[time.Time]
	// rivals holds when each other claim was first seen as it is now.
	rivals map[string]rival
}

type rival struct{ renewed, seen time.Time }

type turnKey struct{}

// InTurn runs work while no other caller, in any process, runs work on the same subject. It waits for as long as one
// does. A subject is the key of a note, with at most six segments.
//
// If the turn is lost, work's context ends, no note can be written with it, and the error is ErrTurnLost.
func (s *Store) InTurn(ctx context.Context, subject []string, work func(context.Context) error) error {
	t := &turn{store: s, subject: subject, claim: newLease(), rivals: map[string]rival{}}
	lock := s.holdLock(t.claim.Writer)
	defer func() {
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
		defer cancel()
		if t.withdraw(brief, t.claim.Writer) == nil {
			lock.discard()
		}
		lock.abandon()
	}()
	if err := t.take(ctx); err != nil {
		return err
	}
	held, end := context.WithCancelCause(context.WithValue(ctx, turnKey{}, t))
	kept := make(chan struct{})
	go func() {
		defer close(kept)
		t.keep(held, end)
	}()
	defer func() {
		end(nil)
		<-kept
	}()
	err := work(held)
	if cause := context.Cause(held); err != nil && errors.Is(cause, ErrTurnLost) {
		return cause
	}
	return err
}

func (t *turn) take(ctx context.Context) error {
	for pause := 10 * time.Millisecond; ; {
		if err := t.renew(ctx); err != nil {
			return err
		}
		taken, err := t.isTaken(ctx)
		if err != nil || !taken && t.remaining() > 0 {
			return err
		}
		if err := t.withdraw(ctx, t.claim.Writer); err != nil {
			return err
		}
		for taken {
			pause = min(2*pause, time.Second)
			// Chance is what parts two that have withdrawn for each other.
			select {
			case <-time.After(rand.N(pause)):
			case <-ctx.Done():
				return context.Cause(ctx)
			}
			if taken, err = t.isTaken(ctx); err != nil {
				return err
			}
		}
	}
}

// isTaken reports whether anybody else has a live claim, and clears away the dead ones.
// It looks at all of them, so that their terms of silence run side by side.
func (t *turn) isTaken(ctx context.Context) (taken bool, err error) {
	writers, err := t.store.ListNotes(ctx, t.subject...)
	if err != nil {
		return false, err
	}
	for _, writer := range writers {
		if writer == t.claim.Writer {
			continue
		}
		claim, found, err := GetNote[lease](ctx, t.store, t.key(writer)...)
		if err != nil {
			return true, err
		}
		if found && t.isLive(writer, claim) {
			taken = true
			continue
		}
		if !found {
			// Its owner has only withdrawn, and may have claimed again by now.
			continue
		}
		if err := t.withdraw(ctx, writer); err != nil {
			return false, err
		}
		if path := t.store.lockPath(writer); isAbandoned(path) {
			_ = os.Remove(path)
		}
	}
	return taken, nil
}

// isLive also counts a term of silence as death, since the claimant's clock may be ahead.
func (t *turn) isLive(writer string, claim lease) bool {
	if !t.rivals[writer].renewed.Equal(claim.Renewed) || t.rivals[writer].seen.IsZero() {
		t.rivals[writer] = rival{claim.Renewed, time.Now()}
	}
	return time.Now().Before(claim.Expires) && !isAbandoned(t.store.lockPath(writer)) &&
		time.Since(t.rivals[writer].seen) <= t.store.options.LeaseTerm
}

// keep renews the claim until ctx ends, and ends ctx well before others would take the claim for dead.
func (t *turn) keep(ctx context.Context, end context.CancelCauseFunc) {
	lapse := time.AfterFunc(t.remaining(), func() { end(ErrTurnLost) })
	defer lapse.Stop()
	for ticks := time.Tick(t.store.options.LeaseTerm / 8); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if t.renew(ctx) == nil {
				lapse.Reset(t.remaining())
			}
		}
	}
}

// renew outlasts ctx a little. A write that was abandoned could land after the withdrawal, and block everyone for a term.
func (t *turn) renew(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(partingTime, cancel) })()
	now := time.Now()
	t.claim.Renewed, t.claim.Expires = now, now.Add(t.store.options.LeaseTerm)
	if err := PutNote(writing, t.store, t.claim, t.key(t.claim.Writer)...); err != nil {
		return err
	}
	// A renewal that lands late may follow another's taking over.
	if err := checkTurn(ctx); err != nil {
		return err
	}
	t.renewed.Store(&now)
	return nil
}

// remaining is how long the turn may still be used without a renewal.
func (t *turn) remaining() time.Duration {
	return time.Duration(usableShare*float64(t.store.options.LeaseTerm)) - time.Since(*t.renewed.Load())
}

func (t *turn) withdraw(ctx context.Context, writer string) error {
	return t.store.DeleteNote(ctx, t.key(writer)...)
}

func (t *turn) key(writer string) []string { return append(slices.Clip(t.subject), writer) }

// checkTurn stops a process that wakes from a pause, before its timer has had the time to.
func checkTurn(ctx context.Context) error {
	if t, inTurn := ctx.Value(turnKey{}).(*turn); inTurn && t.remaining() <= 0 {
		return ErrTurnLost
	}
	return nil
}
