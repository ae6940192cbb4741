package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	metaPrefix  = "meta/"
	restoredKey = metaPrefix + "restored.json"
)

// Restoration says that state came from a backup, which the clouds may have moved on from.
type Restoration struct {
	Taken    time.Time `json:"taken"`
	Imported time.Time `json:"imported"`
}

// Restoration returns the zero value for state that was never restored.
func (s *Store) Restoration(ctx context.Context) (Restoration, error) {
	restored, _, err := getDocument[Restoration](ctx, s, restoredKey)
	return restored, err
}

// ImportOptions says how to take a backup in.
type ImportOptions struct {
	// OldKeeper is the URL of the keeper that the backup was made under, if that is not the store's.
	OldKeeper string
	// UpToDate says that nothing was applied after the backup was taken.
	UpToDate bool
}

// Import fills an empty store from a backup, which it reads twice: to check all of it, and then to write. From its
// first write to its last the marker makes every reader refuse the store, and the same import can be run again.
func (s *Store) Import(ctx context.Context, from io.ReadSeeker, options ImportOptions) (*Backup, error) {
	b, err := s.readBackup(ctx, from, func(string, []byte) error { return nil })
	if err != nil {
		return nil, err
	}
	if ours := s.options.Repository; ours != "" && b.Repository != "" && !strings.EqualFold(ours, b.Repository) {
		return nil, fmt.Errorf("the backup belongs to repository %q, not %q: if the repository has moved, import it with --repository %[1]s and then delete %[3]s",
			b.Repository, ours, s.place.name(markerKey))
	}
	move, err := s.prepareKey(ctx, b.key, options.OldKeeper)
	if err != nil {
		return nil, err
	}
	owner := marker{Repository: cmp.Or(b.Repository, s.options.Repository)}
	underWay, err := s.beginImport(ctx, marker{Repository: owner.Repository, Importing: b.seal.SHA256})
	if err != nil {
		return nil, err
	}
	if !underWay {
		return &b.Backup, s.checkImported(ctx, from, b, move, options)
	}
	if err := s.eachAgain(ctx, from, b, s.importObject); err != nil {
		return nil, err
	}
	if err := move.store(ctx, s); err != nil {
		return nil, err
	}
	if !options.UpToDate {
		b.restored = &Restoration{Taken: b.Taken, Imported: time.Now().UTC()}
	}
	return &b.Backup, s.endImport(ctx, b, owner)
}

func (s *Store) halfImported() error {
	return fmt.Errorf("the state at %s is not whole, because an import has not finished: run `trueup state import` again with the same backup, or empty the store", s.place)
}

func (s *Store) occupied(key string) error {
	return fmt.Errorf("%s already holds other state, such as %s, and an import overwrites nothing: import into an empty folder or prefix", s.place, key)
}

// beginImport reports whether the store is now marked for this import. It is not if it holds a whole state.
func (s *Store) beginImport(ctx context.Context, importing marker) (bool, error) {
	present, found, err := getDocument[marker](ctx, s, markerKey)
	switch {
	case err != nil:
		return false, err
	case !found:
		if key, err := s.anyObject(ctx); key != "" || err != nil {
			return false, err
		}
	case present.Importing == "":
		return false, s.accept(present)
	}
	if err := s.proveConditional(ctx); err != nil {
		return false, err
	}
	if present, err = settleDocument(ctx, s, markerKey, importing); err == nil && present.Importing != importing.Importing {
		err = cmp.Or(s.accept(present), s.occupied(markerKey))
	}
	return err == nil, err
}

// anyObject returns the key of an object of any state, or nothing. A folder may hold the user's own files too.
func (s *Store) anyObject(ctx context.Context) (found string, err error) {
	for _, prefix := range []string{stacksPrefix, metaPrefix, notesPrefix} {
		err := s.walk(ctx, prefix, func(key string) bool {
			if key != probeKey && !strings.HasSuffix(key, "/") {
				found = key
			}
			return found == ""
		})
		if err != nil || found != "" {
			return found, err
		}
	}
	return "", nil
}

// checkImported lets an import that was killed after its last write be run again like any other.
func (s *Store) checkImported(ctx context.Context, from io.ReadSeeker, b *checkedBackup, move *keyMove, options ImportOptions) error {
	key, err := s.anyObject(ctx)
	if err != nil {
		return err
	}
	if same, err := s.endsAs(ctx, b); !same {
		return cmp.Or(err, s.occupied(key))
	}
	// State that has lost all that came after the backup has the same logs, and is no import of it.
	if _, err := s.Load(ctx); errors.As(err, new(*UnreadableError)) {
		return errors.Join(s.occupied(key), err)
	} else if err != nil {
		return err
	}
	if restored, err := s.Restoration(ctx); err != nil || !options.UpToDate && !restored.Taken.Equal(b.Taken) {
		return cmp.Or(err, s.occupied(key))
	}
	err = s.eachAgain(ctx, from, b, func(ctx context.Context, key string, data []byte) error {
		stored, err := s.read(ctx, key)
		if errors.Is(err, errAbsent) || err == nil && !bytes.Equal(stored, data) {
			return s.occupied(key)
		}
		return err
	})
	if err != nil {
		return err
	}
	return move.check(ctx, s)
}

// endsAs reports whether the store has just the backup's logs, and no more of them.
func (s *Store) endsAs(ctx context.Context, b *checkedBackup) (bool, error) {
	expected := map[string]uint64{}
	for stack, head := range b.Stacks {
		expected[logPrefix(stack)] = head
	}
	heads, err := s.heads(ctx)
	return err == nil && maps.Equal(heads, expected), err
}

// eachAgain reads a backup a second time, and handles several of its notes and entries at once.
func (s *Store) eachAgain(ctx context.Context, from io.ReadSeeker, b *checkedBackup, handle func(context.Context, string, []byte) error) error {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("reading the backup again: %w", err)
	}
	tasks, ctx := errgroup.WithContext(ctx)
	memory := semaphore.NewWeighted(maxObjectSize)
	again, err := s.readBackup(ctx, from, func(key string, data []byte) error {
		share := max(int64(len(data)), maxObjectSize/maxReadAhead)
		if err := memory.Acquire(ctx, share); err != nil {
			return err
		}
		tasks.Go(func() error {
			defer memory.Release(share)
			return handle(ctx, key, data)
		})
		return nil
	})
	if err = cmp.Or(tasks.Wait(), err); err == nil && again.seal != b.seal {
		return errors.New("the backup changed while it was being imported")
	}
	return err
}

func (s *Store) importObject(ctx context.Context, key string, data []byte) error {
	same, err := s.create(ctx, key, data, briefly)
	if err == nil && !same {
		return s.occupied(key)
	}
	return err
}

func (s *Store) endImport(ctx context.Context, b *checkedBackup, owner marker) error {
	if same, err := s.endsAs(ctx, b); !same {
		return cmp.Or(err, s.occupied(stacksPrefix))
	}
	var tasks errgroup.Group
	tasks.SetLimit(4)
	for stack, head := range b.Stacks {
		tasks.Go(func() error {
			if _, err := s.writeSnapshot(ctx, logPrefix(stack)); err != nil {
				return err
			}
			// As at the end of a run, the log is complete without its mark.
			_ = s.markEnd(ctx, stack, head)
			return nil
		})
	}
	if err := tasks.Wait(); err != nil {
		return err
	}
	if b.restored != nil {
		// An attempt that was killed may have left another, with other options.
		if err := putDocument(ctx, s, restoredKey, b.restored); err != nil {
			return err
		}
	}
	if owner.Repository == "" {
		if _, err := createDocument(ctx, s, unclaimedKey, owner); err != nil {
			return err
		}
		return s.remove(ctx, markerKey)
	}
	return putDocument(ctx, s, markerKey, owner)
}
