package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
)

var (
	// ErrMoved means that a stack has changed since it was loaded, so what was planned from it is stale.
	ErrMoved = errors.New("the stack has changed since it was read")
	// ErrFenced means that a writer has lost its lease, and can record nothing more.
	ErrFenced = errors.New("the lease on the stack is lost")
)

// HeldError is a stack that a live writer holds.
type HeldError struct {
	Stack string
	// Holder names the writer's host and process.
	Holder  string
	Origin  model.Origin
	Expires time.Time
}

func (e *HeldError) Error() string {
	by := e.Holder
	if e.Origin.Actor != "" {
		by = e.Origin.Actor + " on " + by
	}
	return fmt.Sprintf("stack %q is being applied by %s; unless renewed, the lease ends at %s",
		e.Stack, by, e.Expires.UTC().Format(time.RFC3339))
}

// lease is a writer's claim on a stack. Only the newest entry's counts.
type lease struct {
	// Writer is random, and names the writer's lock file.
	Writer  string       `json:"writer"`
	Holder  string       `json:"holder"`
	Origin  model.Origin `json:"origin,omitzero"`
	Renewed time.Time    `json:"renewed"`
	Expires time.Time    `json:"expires"`
}

func newLease() lease {
	host, _ := os.Hostname()
	return lease{Writer: strings.ToLower(rand.Text()), Holder: fmt.Sprintf("%s (pid %d)", host, os.Getpid())}
}

// sighting is when this process first saw a lease at a position.
type sighting struct {
	position uint64
	at       time.Time
}

// AwaitFree returns once no live lease is on the stack.
func (s *Store) AwaitFree(ctx context.Context, stack string) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 2*time.Second, s.options.LeaseTerm/4) {
		_, _, err := s.checkFree(ctx, stack)
		held, ok := errors.AsType[*HeldError](err)
		if !ok {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("%w: stopped waiting: %w", held, context.Cause(ctx))
		}
	}
}

// CheckIdle returns a *HeldError while a live writer holds a stack, and otherwise ErrMoved if its log has gone on.
func (s *Store) CheckIdle(ctx context.Context, stack *model.StackState) error {
	end, _, err := s.checkFree(ctx, stack.Stack.Name)
	if err == nil && end.head != stack.Position {
		return fmt.Errorf("stack %q: %w", stack.Stack.Name, ErrMoved)
	}
	return err
}

// checkFree returns the end of a stack's log and the dead lease there, if any, or a *HeldError.
func (s *Store) checkFree(ctx context.Context, stack string) (end tail, dead *lease, err error) {
	if end, err = s.findTail(ctx, logPrefix(stack)); err != nil || end.head == 0 {
		return end, nil, err
	}
	head, _, err := s.readEntry(ctx, logPrefix(stack), end.head)
	if err != nil {
		return end, nil, err
	}
	if held := head.Lease; held != nil && s.isLive(stack, held, end.head) {
		return end, nil, &HeldError{Stack: stack, Holder: held.Holder, Origin: held.Origin, Expires: held.Expires}
	}
	return end, head.Lease, nil
}

func (s *Store) isLive(stack string, held *lease, position uint64) bool {
	if time.Now().After(held.Expires) || isAbandoned(s.lockPath(held.Writer)) {
		return false
	}
	// A holder whose clock ran ahead must not block the stack for that long: a whole term of silence is enough.
	stored, _ := s.sightings.Load(stack)
	if seen, ok := stored.(sighting); ok && seen.position == position {
		return time.Since(seen.at) <= held.Expires.Sub(held.Renewed)
	}
	s.sightings.Store(stack, sighting{position: position, at: time.Now()})
	return true
}
