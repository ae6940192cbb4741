package state

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"gocloud.dev/secrets/localsecrets"
	"golang.org/x/sync/errgroup"
)

// ErrOwnKey means that a backup would be of no use without local state's own key, which has nowhere to go.
var ErrOwnKey = errors.New("the state's secrets are sealed under its own key, which has to be saved apart from the backup")

// Export writes a backup of the state as it was at one instant, whatever applies are running. It only reads, and
// needs no keeper. Leases, turns, snapshots and local state's own key stay out.
//
// If the backup cannot be opened without that key, keep gets it as a keeper's URL. With no keep the error is ErrOwnKey.
func (s *Store) Export(ctx context.Context, to io.Writer, keep func(keeper string) error) (*Backup, error) {
	// State that cannot be loaded, such as a log that has lost its end, must not pass for a good backup.
	contents, err := s.Load(ctx)
	if err != nil {
		return nil, err
	} else if len(contents.Stacks) == 0 {
		return nil, fmt.Errorf("there is no state at %s: check the URL, and for the service's state add /REPOSITORY-ID to it", s.place)
	}
	owner, _, err := getDocument[marker](ctx, s, markerKey)
	if err != nil {
		return nil, err
	}
	if keep == nil {
		// This is found out before anything is written, where that cannot be taken back.
		if err := s.keepOwnKey(ctx, nil); err != nil {
			return nil, err
		}
	}

	zipped := gzip.NewWriter(to)
	e := &export{Store: s, archive: tar.NewWriter(zipped), tally: newBackupTally()}
	e.backup = Backup{Taken: time.Now().UTC(), Repository: owner.Repository, Stacks: map[string]uint64{}}
	// Notes go before logs: a bot that is behind the logs simulates again, while one ahead of them would skip a merge.
	// The key goes last, since it is made before the first entry that needs it.
	for _, part := range []func(context.Context) error{e.header, e.notes, e.logs, e.meta} {
		if err := part(ctx); err != nil {
			return nil, err
		}
	}
	for _, stack := range contents.Stacks {
		if !e.backup.Secrets && stack.HoldsSealed() {
			return nil, s.unreadable(dataKeyKey, "is missing, so a backup could not open its secrets: restore it from an earlier one")
		}
	}
	if err := s.keepOwnKey(ctx, keep); err != nil {
		return nil, err
	}
	if err := addDocument(e, backupSealKey, e.tally.seal()); err != nil {
		return nil, err
	}
	return &e.backup, errors.Join(e.archive.Close(), zipped.Close())
}

type export struct {
	*Store
	archive *tar.Writer
	tally   *backupTally
	backup  Backup
}

func (e *export) add(key string, data []byte) error {
	if err := e.tally.add(key, data); err != nil {
		return err
	}
	err := e.archive.WriteHeader(&tar.Header{Name: key, Size: int64(len(data)), Mode: 0o600, ModTime: e.backup.Taken})
	if err == nil {
		_, err = e.archive.Write(data)
	}
	return err
}

func addDocument[T any](e *export, key string, value T) error {
	data, err := pack(key, value, nil)
	if err != nil {
		return err
	}
	return e.add(key, data)
}

func (e *export) header(context.Context) error {
	return addDocument(e, backupHeaderKey, backupHeader{Taken: e.backup.Taken, Repository: e.backup.Repository})
}

// each reads objects several at a time, and visits them in order. One that does not exist is nil, and so is a
// pull request's note that cannot be had, since no pull request may stop a backup.
func (e *export) each(ctx context.Context, keys []string, visit func(key string, data []byte) error) error {
	for batch := range slices.Chunk(keys, maxReadAhead) {
		read := make([][]byte, len(batch))
		var tasks errgroup.Group
		for i, key := range batch {
			tasks.Go(func() (err error) {
				read[i], err = e.read(ctx, key)
				if errors.Is(err, errAbsent) || isPullNote(key) && (errors.Is(err, errTooLarge) || isWithheld(err)) {
					return nil
				}
				return err
			})
		}
		if err := errors.Join(tasks.Wait(), ctx.Err()); err != nil {
			return err
		}
		for i, key := range batch {
			if err := visit(key, read[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *export) notes(ctx context.Context) error {
	keys := map[string]bool{}
	err := e.walk(ctx, notesPrefix, func(key string) bool {
		if noteKeyPattern.MatchString(key) {
			keys[key] = true
		}
		return true
	})
	if err != nil {
		return err
	}
	return e.each(ctx, slices.Sorted(maps.Keys(keys)), func(key string, data []byte) error {
		if data == nil {
			return nil
		}
		switch isTurn, err := e.isTurn(key, data); {
		case err != nil && !isPullNote(key):
			return err
		case err != nil || isTurn:
			return nil //nolint:nilerr // The bot passes over such a note too.
		}
		e.backup.Notes++
		return e.add(key, data)
	})
}

func (e *export) logs(ctx context.Context) error {
	heads, err := e.cut(ctx)
	if err != nil {
		return err
	}
	for _, log := range slices.Sorted(maps.Keys(heads)) {
		if heads[log] > maxBackupObjects {
			return errBackupTooBig
		}
		keys := make([]string, heads[log])
		for i := range keys {
			keys[i] = logKey(log, uint64(i)+1, entrySuffix)
		}
		if err := e.each(ctx, keys, func(key string, data []byte) error { return e.entry(key, data, key == keys[len(keys)-1]) }); err != nil {
			return err
		}
	}
	return nil
}

// entry takes the lease off a log's last entry, so that a run that was under way reads as one that died.
func (e *export) entry(key string, data []byte, last bool) error {
	if data == nil {
		return e.unreadable(key, "is missing, which leaves a gap in its log: restore it from a backup")
	}
	head, lines, err := e.checkEntry(key, data)
	if err == nil && last && head.Lease != nil {
		head.Lease = nil
		data, err = pack(key, head, lines)
	}
	if err != nil {
		return err
	}
	e.backup.Stacks[head.Stack] = head.Position
	return e.add(key, data)
}

func (e *export) meta(ctx context.Context) error {
	if err := copyDocument[Restoration](ctx, e, restoredKey, new(bool)); err != nil {
		return err
	}
	return copyDocument[wrappedKey](ctx, e, dataKeyKey, &e.backup.Secrets)
}

func copyDocument[T any](ctx context.Context, e *export, key string, found *bool) (err error) {
	var value T
	if value, *found, err = getDocument[T](ctx, e.Store, key); !*found {
		return err
	}
	return addDocument(e, key, value)
}

// keepOwnKey does nothing unless local state's own key is what wraps the data key.
func (s *Store) keepOwnKey(ctx context.Context, keep func(keeper string) error) error {
	stored, found, err := getDocument[wrappedKey](ctx, s, dataKeyKey)
	if !found {
		return err
	}
	own, found, err := getDocument[ownKeeper](ctx, s, ownKeeperKey)
	if !found {
		return err
	}
	keeper := localsecrets.NewKeeper(own.Key)
	defer func() { _ = keeper.Close() }()
	switch key, _ := keeper.Decrypt(ctx, stored.Wrapped); {
	case key == nil:
		return nil
	case keep == nil:
		return ErrOwnKey
	}
	return keep(localsecrets.Scheme + "://" + base64.URLEncoding.EncodeToString(own.Key[:]))
}
