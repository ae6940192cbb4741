package state

import (
	"context"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	// A run ends with a snapshot if readers would otherwise fetch this many entries, or if it wrote this many bytes.
	snapshotAfterEntries = 8
	snapshotAfterBytes   = 1 << 20

	// A run may never reach its end, so it also takes a snapshot whenever longTail entries have gathered. A large stack
	// waits for one entry per snapshotBytesPerEntry of its size, which keeps the work in proportion to the run.
	longTail              = 64
	snapshotBytesPerEntry = 32 << 10
)

// writeSnapshot replaces a log's snapshot, and returns the new one's size. It folds what the store holds, not what a
// writer remembers, so a snapshot cannot disagree with its log. Records get a line each, to be decoded in parallel.
func (s *Store) writeSnapshot(ctx context.Context, log string) (size int, err error) {
	stack, end, err := s.readLog(ctx, log)
	if err != nil || end.snapshot == end.head {
		return 0, err
	}
	var lines []byte
	for _, event := range eventsOf(stack) {
		line, err := encodeLine(event)
		if err != nil {
			return 0, err
		}
		lines = append(lines, line...)
	}
	key := logKey(log, end.head, snapshotSuffix)
	data, err := pack(key, stack, lines)
	if err != nil {
		return 0, err
	}
	if _, err := s.create(ctx, key, data, briefly); err != nil || end.snapshot == 0 {
		return len(data), err
	}
	return len(data), s.remove(ctx, logKey(log, end.snapshot, snapshotSuffix))
}

// eventsOf returns the events that rebuild a stack's contents. Intents come last, since a record would close one.
func eventsOf(stack *model.StackState) (events []model.Event) {
	for _, name := range slices.Sorted(maps.Keys(stack.Schemas)) {
		events = append(events, model.Event{Schema: stack.Schemas[name]})
	}
	for _, label := range slices.Sorted(maps.Keys(stack.Targets)) {
		events = append(events, model.Event{Target: stack.Targets[label]})
	}
	for _, address := range slices.SortedFunc(maps.Keys(stack.Records), model.Address.Compare) {
		events = append(events, model.Event{Put: stack.Records[address]})
	}
	for _, address := range slices.SortedFunc(maps.Keys(stack.Intents), model.Address.Compare) {
		events = append(events, model.Event{Intend: stack.Intents[address]})
	}
	return events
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
	empty := model.NewStackState("")
	stack.Records, stack.Intents, stack.Schemas, stack.Targets = empty.Records, empty.Intents, empty.Schemas, empty.Targets
	for _, event := range events {
		stack.Fold(event)
	}
	return &stack, nil
}

// snapshotIfDue starts a snapshot beside a run, unless one is under way. The log is complete without it, so a failure
// only means waiting for the next.
func (w *Writer) snapshotIfDue() {
	if !w.snapshotting.TryAcquire(1) {
		return
	}
	if w.end.head-w.end.snapshot < max(longTail, uint64(w.snapshotSize)/snapshotBytesPerEntry) { //nolint:gosec // A size is not negative.
		w.snapshotting.Release(1)
		return
	}
	w.end.snapshot, w.written = w.end.head, 0
	w.store.writers.Go(func() {
		defer w.snapshotting.Release(1)
		size, _ := w.store.writeSnapshot(w.store.open, logPrefix(w.stack))
		w.snapshotSize = max(w.snapshotSize, size)
	})
}

// snapshotAtEnd follows a run's last entry. If it fails, the next run tries again.
func (w *Writer) snapshotAtEnd() {
	if w.snapshotting.Acquire(w.store.open, 1) != nil {
		return
	}
	defer w.snapshotting.Release(1)
	if w.end.head-w.end.snapshot >= snapshotAfterEntries || w.written >= snapshotAfterBytes {
		_, _ = w.store.writeSnapshot(w.store.open, logPrefix(w.stack))
	}
}
