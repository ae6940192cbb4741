package state

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// maxNoteSegments keeps a note's key within the 1,024 bytes that buckets allow.
const maxNoteSegments = 7

// note is a document outside the stacks' prefix. It holds its key, since a long segment is not stored whole.
type note[T any] struct {
	Key   []string `json:"key"`
	Value T        `json:"value"`
}

// PutNote stores a value under a key, in place of any other. A key is up to seven segments of any text.
func PutNote[T any](ctx context.Context, s *Store, value T, key ...string) error {
	object, err := s.noteKey(ctx, key)
	if err != nil {
		return err
	}
	if err := checkTurn(ctx); err != nil {
		return err
	}
	return putDocument(ctx, s, object, note[T]{key, value})
}

// GetNote returns the value under a key. Under "pulls", one that cannot be read is not found: see Options.PassedOver.
func GetNote[T any](ctx context.Context, s *Store, key ...string) (value T, found bool, err error) {
	object, err := s.noteKey(ctx, key)
	if err != nil {
		return value, false, err
	}
	stored, found, err := getNoteDocument[note[T]](ctx, s, object)
	return stored.Value, found, err
}

// DeleteNote removes the value under a key, if there is one. Notes with longer keys stay.
func (s *Store) DeleteNote(ctx context.Context, key ...string) error {
	object, err := s.noteKey(ctx, key)
	if err != nil {
		return err
	}
	if err := checkTurn(ctx); err != nil {
		return err
	}
	return s.remove(ctx, object)
}

// ListNotes returns, in order, the segments that follow key in the keys of notes.
func (s *Store) ListNotes(ctx context.Context, key ...string) ([]string, error) {
	prefix, err := s.notePrefix(ctx, key)
	if err != nil {
		return nil, err
	}
	names, err := s.children(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var segments []string
	for _, name := range names {
		escaped, isNote := strings.CutSuffix(name, noteSuffix)
		escaped, isFolder := strings.CutSuffix(escaped, "/")
		if !isNote && !isFolder {
			continue
		}
		if segment, ok := unescape(escaped); ok {
			segments = append(segments, segment)
			continue
		}
		whole, err := s.storedKey(ctx, prefix+name)
		if err != nil {
			return nil, err
		}
		if len(whole) > len(key) {
			segments = append(segments, whole[len(key)])
		}
	}
	slices.Sort(segments)
	return slices.Compact(segments), nil
}

// storedKey returns the key that a note holds, or that of the first note under a prefix.
func (s *Store) storedKey(ctx context.Context, object string) ([]string, error) {
	if strings.HasSuffix(object, "/") {
		var first string
		if err := s.walk(ctx, object, func(key string) bool { first = key; return false }); err != nil || first == "" {
			return nil, err
		}
		object = first
	}
	stored, _, err := getNoteDocument[struct {
		Key []string `json:"key"`
	}](ctx, s, object)
	return stored.Key, err
}

func (s *Store) noteKey(ctx context.Context, key []string) (string, error) {
	if len(key) == 0 || len(key) > maxNoteSegments {
		return "", fmt.Errorf("the key of a note has 1 to %d segments, not %d", maxNoteSegments, len(key))
	}
	prefix, err := s.notePrefix(ctx, key)
	return strings.TrimSuffix(prefix, "/") + noteSuffix, err
}

// notePrefix refuses another repository's state, whose notes would have the same keys as ours.
func (s *Store) notePrefix(ctx context.Context, key []string) (string, error) {
	var prefix strings.Builder
	prefix.WriteString(notesPrefix)
	for _, segment := range key {
		prefix.WriteString(escape(segment) + "/")
	}
	_, err := s.checkMarker(ctx)
	return prefix.String(), err
}
