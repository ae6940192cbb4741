package state

import (
	"context"

	"github.com/trueup-iac/trueup/engine/model"
)

// A run ends with a snapshot if readers would otherwise fetch this many entries, or if it wrote this many bytes.
const (
	snapshotAfterEntries = 8
	snapshotAfterBytes   = 1 << 20
)

// writeSnapshot replaces a log's snapshot. It folds what the store holds, not what a writer remembers, so a snapshot
// cannot disagree with its log. Records get a line each, to be decoded in parallel.
func (s *Store) writeSnapshot(ctx context.Context, log string) error {
	stack, end, err := s.readLog(ctx, log)
	if err != nil || end.snapshot == end.head {
		return err
	}
	var lines []byte
	for _, record := range stack.Records {
		line, err := encodeLine(model.Event{Put: record})
		if err != nil {
			return err
		}
		lines = append(lines, line...)
	}
	clear(stack.Records)
	key := logKey(log, end.head, snapshotSuffix)
	data, err := pack(key, stack, lines)
	if err != nil {
		return err
	}
	if _, err := s.create(ctx, key, data, briefly); err != nil || end.snapshot == 0 {
		return err
	}
	return s.remove(ctx, logKey(log, end.snapshot, snapshotSuffix))
}

func (s *Store) readSnapshot(ctx context.Context, key string) (*model.StackState, error) {
	stack, lines, err := fetch[model.StackState](ctx, s, key)
	if err != nil {
		return nil, err
	}
	events, err := s.decodeEvents(key, lines)
	if err != nil {
		return nil, err
	}
	// Folding these events would close the records' open intents.
	stack.Records = make(map[model.Address]*model.Record, len(events))
	for _, event := range events {
		if event.Put == nil {
			return nil, s.unreadable(key, "holds a line that is not a record")
		}
		stack.Records[event.Put.Address] = event.Put
	}
	return &stack, nil
}
