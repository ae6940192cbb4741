// Package state keeps each stack as an append-only log of numbered objects in a bucket or a folder.
//
// Everything rests on one primitive, "create this object unless it exists". Writing a log's next entry takes the
// lease, and a writer that has lost its lease finds that entry taken. docs/state-format.md specifies the objects.
package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	defaultLeaseTerm = 2 * time.Minute
	// parallelReads bounds the reads that one store has in flight.
	parallelReads = 128
)

var errClosed = errors.New("the state store is closed")

// Options says how to use a store. The zero value suits local state.
type Options struct {
	// Repository is the identity that the marker holds. Empty skips the comparison.
	Repository string
	// Prefix is a folder within the URL, such as one repository's in a shared bucket.
	Prefix string
	// Keeper is the gocloud.dev/secrets URL of the key that wraps the data key.
	Keeper string
	// LeaseTerm is how long a silent writer keeps a stack. Zero means two minutes.
	LeaseTerm time.Duration
	// PassedOver is told of each note of a pull request that could not be used, and was taken for absent.
	PassedOver func(error)
}

// Store is the state at one URL. It is safe for concurrent use.
type Store struct {
	options Options
	place   place
	objects objects
	reads   *semaphore.Weighted

	// open ends at Close, which waits for writers.
	open     context.Context
	shutDown context.CancelCauseFunc
	writers  sync.WaitGroup

	ours        atomic.Bool // the marker was read, and leaves nothing to claim
	conditional atomic.Bool // the bucket has refused to create an object twice
	keyring     atomic.Pointer[Keyring]
	sightings   sync.Map // a stack's name, to the newest sighting of a lease on it
}

// Open returns the store at a file, s3, gs, azblob or mem URL, or at a plain path. It creates and writes nothing.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	if options.LeaseTerm < 0 {
		return nil, fmt.Errorf("the lease term %s is negative", options.LeaseTerm)
	}
	options.LeaseTerm = cmp.Or(options.LeaseTerm, defaultLeaseTerm)
	place, err := parsePlace(url, options.Prefix)
	if err != nil {
		return nil, err
	}
	s := &Store{options: options, place: place, reads: semaphore.NewWeighted(parallelReads)}
	if place.isFolder() {
		s.objects = &folder{root: place.path}
	} else if s.objects, err = openBucket(ctx, place); err != nil {
		return nil, fmt.Errorf("opening state at %s: %w", place, err)
	}
	s.open, s.shutDown = context.WithCancelCause(context.WithoutCancel(ctx))
	return s, nil
}

// Close stops any writer that has not ended, as if its process had died, and lets go of the bucket.
func (s *Store) Close() error {
	s.shutDown(errClosed)
	s.writers.Wait()
	return s.objects.close()
}

// URL says where the state is, for people. It has no query, and so no credentials.
func (s *Store) URL() string { return s.place.String() }
