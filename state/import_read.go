package state

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// checkedBackup is what one pass over a whole backup has found.
type checkedBackup struct {
	Backup
	seal     backupSeal
	key      *wrappedKey
	restored *Restoration

	lastNote string
	// leased holds the stacks whose newest entry so far has a lease.
	leased map[string]bool
}

// readBackup checks a backup from end to end, one object at a time, and passes on its notes and entries. It trusts no
// name: a key is accepted only if it is the one that trueup would give to the object's content.
func (s *Store) readBackup(ctx context.Context, from io.Reader, visit func(key string, data []byte) error) (*checkedBackup, error) {
	unzipped, err := gzip.NewReader(from)
	if err != nil {
		return nil, fmt.Errorf("the file is not a backup of trueup's state: %w", err)
	}
	b := &checkedBackup{Backup: Backup{Stacks: map[string]uint64{}}, leased: map[string]bool{}}
	archive, tally := tar.NewReader(unzipped), newBackupTally()
	for {
		key, data, err := nextObject(archive)
		if err == nil && (tally.objects == 0) != (key == backupHeaderKey) {
			err = fmt.Errorf("%q is out of place, so trueup did not make this file", key)
		}
		if err == nil {
			err = s.checkObject(b, key, data)
		}
		if err != nil {
			return nil, damaged(key, err)
		}
		if key == backupSealKey {
			break
		}
		if err := cmp.Or(tally.add(key, data), ctx.Err()); err != nil {
			return nil, err
		}
		if strings.HasPrefix(key, notesPrefix) || strings.HasPrefix(key, stacksPrefix) {
			if err := visit(key, data); err != nil {
				return nil, err
			}
		}
	}
	return b, damaged("", b.checkEnd(archive, unzipped, tally))
}

func nextObject(archive *tar.Reader) (key string, data []byte, err error) {
	header, err := archive.Next()
	switch {
	case errors.Is(err, io.EOF):
		return "", nil, io.ErrUnexpectedEOF
	case err != nil:
		return "", nil, err
	case header.Typeflag != tar.TypeReg:
		return "", nil, fmt.Errorf("%.200q is not a plain file", header.Name)
	case header.Size > sizeLimit(header.Name):
		return "", nil, fmt.Errorf("%.200q is %w", header.Name, tooLarge(header.Name))
	}
	// The buffer grows with what is there, and not with what the header claims.
	data, err = io.ReadAll(archive)
	return header.Name, data, err
}

func (s *Store) checkObject(b *checkedBackup, key string, data []byte) (err error) {
	switch {
	case key == backupHeaderKey:
		var header backupHeader
		header, _, err = unpack[backupHeader](s, key, data)
		b.Taken, b.Repository = header.Taken, header.Repository
	case key == backupSealKey:
		b.seal, _, err = unpack[backupSeal](s, key, data)
	case key == dataKeyKey && b.key == nil:
		b.key, b.Secrets = new(wrappedKey), true
		*b.key, _, err = unpack[wrappedKey](s, key, data)
	case key == restoredKey && b.restored == nil:
		b.restored = new(Restoration)
		*b.restored, _, err = unpack[Restoration](s, key, data)
	case noteKeyPattern.MatchString(key) && key > b.lastNote:
		var isTurn bool
		if isTurn, err = s.isTurn(key, data); isTurn {
			return fmt.Errorf("%s is a turn, which no backup holds", key)
		}
		b.lastNote = key
		b.Notes++
	case strings.HasPrefix(key, stacksPrefix):
		var head entry
		if head, _, err = s.checkEntry(key, data); err == nil && head.Position != b.Stacks[head.Stack]+1 {
			return fmt.Errorf("entry %d of stack %q follows entry %d", head.Position, head.Stack, b.Stacks[head.Stack])
		}
		b.Stacks[head.Stack], b.leased[head.Stack] = head.Position, head.Lease != nil
	default:
		return fmt.Errorf("%.200q does not belong there", key)
	}
	return err
}

// checkEntry is unpack for an entry that has to be readable, at its own key, and about its own stack alone.
func (s *Store) checkEntry(key string, data []byte) (entry, []byte, error) {
	head, lines, err := unpack[entry](s, key, data)
	if err != nil {
		return head, nil, err
	}
	if head.Stack == "" || strings.Contains(head.Stack, "/") || key != logKey(logPrefix(head.Stack), head.Position, entrySuffix) {
		return head, nil, s.unreadable(key, "is misplaced: it is entry %d of stack %q", head.Position, head.Stack)
	}
	events, err := s.decodeEvents(key, lines)
	if err == nil && slices.ContainsFunc(events, func(event model.Event) bool {
		return !event.Subject().IsZero() && event.Subject().Stack != head.Stack
	}) {
		err = s.unreadable(key, "holds another stack's resource")
	}
	return head, lines, err
}

func (b *checkedBackup) checkEnd(archive *tar.Reader, unzipped io.Reader, tally *backupTally) error {
	if b.seal != tally.seal() {
		return errors.New("its objects are not those that it was sealed with")
	}
	if len(b.Stacks) == 0 {
		return errors.New("it holds no stack")
	}
	for stack, leased := range b.leased {
		if leased {
			return fmt.Errorf("the log of stack %q ends in a lease, which no backup does", stack)
		}
	}
	if _, err := archive.Next(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("an object follows its seal"))
	}
	// gzip compares its own checksum at the very end, after any padding that tar programs add.
	const maxPadding = 1 << 20
	if _, err := io.CopyN(io.Discard, unzipped, maxPadding); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("data follows its end"))
	}
	return nil
}

// damaged words a fault in a backup, whose objects are not in the store that checks them.
func damaged(key string, err error) error {
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
		err = fmt.Errorf("%.200q %s", key, strings.TrimSuffix(unreadable.Reason, ": restore it from a backup"))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut short")
	}
	if err != nil {
		return fmt.Errorf("the backup cannot be used: %w", err)
	}
	return nil
}
