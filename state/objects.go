package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

var (
	errAbsent = errors.New("no such object")
	errTaken  = errors.New("the object exists")
	// errUnsynced is a write that can be read back, yet may not survive a power cut.
	errUnsynced = errors.New("the disk did not confirm the write")
)

// objects is a bucket or a folder. Keys are separated by slashes, and a prefix ends in one. A write is atomic, and
// durable once it returns nil; one that returns an error may have happened all the same.
type objects interface {
	// read returns errAbsent only when the store has said that this object does not exist.
	read(ctx context.Context, key string) ([]byte, error)
	// create returns errTaken if the key exists. Of any number of callers, in any processes, one succeeds.
	create(ctx context.Context, key string, data []byte) error
	put(ctx context.Context, key string, data []byte) error
	// remove succeeds if the key is absent.
	remove(ctx context.Context, key string) error
	// children returns the names directly under a prefix. One with objects below it ends in a slash.
	children(ctx context.Context, prefix string) ([]string, error)
	// walk visits the keys under a prefix in order until visit returns false. Stopping early is cheap.
	walk(ctx context.Context, prefix string, visit func(key string) bool) error
	close() error
}

// briefly is enough patience for most calls, since the clouds' clients retry too.
var briefly = backoff.WithMaxTries(3)

// retry repeats an operation on an object until it succeeds or is refused, or patience runs out.
func (s *Store) retry(ctx context.Context, doing, key string, patience backoff.RetryOption, try func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 25*time.Millisecond, 3*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if isFinal(err) {
			err = backoff.Permanent(err)
		} else if httpStatus(err) == http.StatusTooManyRequests {
			// Google allows one write a second to a key, and its client does not retry one that has no condition.
			err = fmt.Errorf("%w: %w", err, backoff.RetryAfter(1))
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), patience)
	if err != nil {
		return fmt.Errorf("%s %s: %w", doing, s.place.name(key), withoutQuery(err))
	}
	return nil
}

// read returns an object's bytes, or errAbsent.
func (s *Store) read(ctx context.Context, key string) (data []byte, err error) {
	if err := s.reads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.reads.Release(1)
	err = s.retry(ctx, "reading", key, briefly, func() (err error) {
		data, err = s.objects.read(ctx, key)
		return err
	})
	return data, err
}

// create reports whether the object at key is now data, which must be unique to this call.
//
// No error proves that a write failed: its answer may have been lost, and a client's own retry then finds the key
// taken by the first attempt. So the object itself decides. That also settles S3's ConditionalRequestConflict.
func (s *Store) create(ctx context.Context, key string, data []byte, patience backoff.RetryOption) (won bool, err error) {
	err = s.retry(ctx, "writing", key, patience, func() error {
		err := s.objects.create(ctx, key, data)
		if won = err == nil; won || errors.Is(err, errUnsynced) {
			return err
		}
		stored, readErr := s.objects.read(ctx, key)
		if readErr == nil {
			won = bytes.Equal(stored, data)
			return nil
		}
		if errors.Is(err, errTaken) && !errors.Is(readErr, errAbsent) {
			return readErr
		}
		return err
	})
	return won, err
}

func (s *Store) remove(ctx context.Context, key string) error {
	return s.retry(ctx, "deleting", key, briefly, func() error { return s.objects.remove(ctx, key) })
}

func (s *Store) children(ctx context.Context, prefix string) (names []string, err error) {
	err = s.retry(ctx, "listing", prefix, briefly, func() (err error) {
		names, err = s.objects.children(ctx, prefix)
		return err
	})
	return names, err
}

// walk starts again from the first key after an error, so visit may see a key twice.
func (s *Store) walk(ctx context.Context, prefix string, visit func(key string) bool) error {
	if err := s.reads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.reads.Release(1)
	return s.retry(ctx, "listing", prefix, briefly, func() error { return s.objects.walk(ctx, prefix, visit) })
}
