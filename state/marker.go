package state

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// marker says whose state this is.
type marker struct {
	Repository string `json:"repository,omitzero"`
	// Importing is the checksum of the backup that is being imported. Until it is taken out, the state is not whole.
	Importing string `json:"importing,omitzero"`
}

// checkMarker reports whether the store has a marker, and refuses another repository's.
func (s *Store) checkMarker(ctx context.Context) (marked bool, err error) {
	if s.ours.Load() {
		return true, nil
	}
	owner, found, err := getDocument[marker](ctx, s, markerKey)
	if err != nil {
		return false, err
	}
	if found {
		return true, s.accept(owner)
	}
	_, found, err = getDocument[marker](ctx, s, unclaimedKey)
	return found, err
}

func (s *Store) accept(owner marker) error {
	if owner.Importing != "" {
		return s.halfImported()
	}
	if s.options.Repository != "" && !strings.EqualFold(owner.Repository, s.options.Repository) {
		return fmt.Errorf("the state at %s belongs to repository %q, not %q: correct the state URL or, if the repository has moved, delete %s",
			s.place, owner.Repository, s.options.Repository, s.place.name(markerKey))
	}
	s.ours.Store(true)
	return nil
}

// claim readies a store for writes that last: it must be ours, or nobody's, and honour conditional writes.
func (s *Store) claim(ctx context.Context) error {
	marked, err := s.checkMarker(ctx)
	if err != nil {
		return err
	}
	if err := s.proveConditional(ctx); err != nil {
		return err
	}
	switch {
	case s.ours.Load(), marked && s.options.Repository == "":
		return nil
	case s.options.Repository == "":
		_, err := createDocument(ctx, s, unclaimedKey, marker{})
		return err
	}
	owner, err := settleDocument(ctx, s, markerKey, marker{Repository: s.options.Repository})
	if err != nil {
		return err
	}
	return s.accept(owner)
}

// proveConditional creates one object until the bucket refuses, which must be by the second time. Each process asks
// again, because state can be copied to another bucket, or reached through another gateway.
func (s *Store) proveConditional(ctx context.Context) error {
	for created := 0; !s.conditional.Load(); created++ {
		if created == 2 {
			return fmt.Errorf("the bucket at %s ignores conditional writes, so two applies could overwrite each other: use one that honours If-None-Match", s.place)
		}
		err := s.retry(ctx, "writing", probeKey, briefly, func() error {
			err := s.objects.create(ctx, probeKey, []byte("{}\n"))
			if errors.Is(err, errTaken) {
				s.conditional.Store(true)
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
