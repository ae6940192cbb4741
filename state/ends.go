package state

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
)

// A log whose newest entries are gone would pass for an older log, and a stack whose folder is gone for a new one. So
// each run that ends leaves a mark outside stacks/. The key says it all, and one listing gives every stack's.
const (
	endsPrefix = notesPrefix + "ends/"
	endSuffix  = ".end"
)

func endsOf(log string) string { return endsPrefix + strings.TrimPrefix(log, stacksPrefix) }

func endKey(log string, position uint64) string {
	return fmt.Sprintf("%s%d%s", endsOf(log), position, endSuffix)
}

// walkEnds visits the marks under a prefix.
func (s *Store) walkEnds(ctx context.Context, prefix string, visit func(log string, position uint64)) error {
	return s.walk(ctx, prefix, func(key string) bool {
		folder, name := path.Split(strings.TrimPrefix(key, endsPrefix))
		position, err := strconv.ParseUint(strings.TrimSuffix(name, endSuffix), 10, 64)
		if log := stacksPrefix + folder; err == nil && key == endKey(log, position) {
			visit(log, position)
		}
		return true
	})
}

// markEnd records that a log has reached a position, in place of the earlier marks.
func (s *Store) markEnd(ctx context.Context, stack string, position uint64) error {
	ctx, cancel := context.WithTimeout(ctx, partingTime)
	defer cancel()
	log := logPrefix(stack)
	if _, err := createDocument(ctx, s, endKey(log, position), entry{Stack: stack, Position: position}); err != nil {
		return err
	}
	var earlier []string
	err := s.walkEnds(ctx, endsOf(log), func(_ string, marked uint64) {
		if marked < position {
			earlier = append(earlier, endKey(log, marked))
		}
	})
	for _, key := range earlier {
		err = errors.Join(err, s.remove(ctx, key))
	}
	return err
}

// checkEnd refuses a log that was listed as shorter than its mark, unless a run has only ended since the listing.
func (s *Store) checkEnd(ctx context.Context, log string, marked uint64) error {
	key := logKey(log, marked, entrySuffix)
	_, err := s.read(ctx, key)
	if errors.Is(err, errAbsent) {
		return s.unreadable(key, "is missing, so its log has lost its newest entries: restore them from a backup or, "+
			"to go on without what they recorded, delete %s", s.place.name(endKey(log, marked)))
	}
	return err
}
