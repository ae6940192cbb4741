package state

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/trueup-iac/trueup/engine/model"
)

// maxReadAhead bounds the entries that one reader of a whole log has in flight, and so in memory.
const maxReadAhead = 32

// LoggedRun is one run with all that it recorded.
type LoggedRun struct {
	// Run has no result if the run is under way, or died.
	model.Run
	// Position is that of the run's first entry.
	Position uint64
	// Events is in order, and leaves out the run's own start and end.
	Events []model.Event
	// Live is set while the run holds its lease.
	Live bool
}

// History reads a stack's runs, newest first. It reads at most twice the entries of the runs that it has returned.
type History struct {
	store *Store
	stack string
	head  uint64
	// unread is the position of the newest entry that has not been fetched, and ahead holds those that wait, oldest first.
	unread  uint64
	ahead   []loggedEntry
	fetched uint64
	next    *LoggedRun
}

type loggedEntry struct {
	entry
	events []model.Event
}

// History returns the runs of a stack that was loaded, up to the position that it was loaded at.
func (s *Store) History(stack *model.StackState) *History {
	return &History{store: s, stack: stack.Stack.Name, head: stack.Position, unread: stack.Position}
}

// Next returns the newest run that it has not returned yet, or nil after the oldest.
func (h *History) Next(ctx context.Context) (*LoggedRun, error) {
	if run := h.next; run != nil {
		h.next = nil
		return run, nil
	}
	var run *LoggedRun
	for started := false; !started; {
		if err := h.fill(ctx); err != nil || len(h.ahead) == 0 {
			return nil, err
		}
		read := h.ahead[len(h.ahead)-1]
		h.ahead = h.ahead[:len(h.ahead)-1]
		if run == nil {
			run = &LoggedRun{Live: read.Position == h.head && read.Lease != nil && h.store.isLive(h.stack, read.Lease, h.head)}
		}
		for _, event := range slices.Backward(read.events) {
			if event.Run == nil {
				run.Events = append(run.Events, event)
				continue
			}
			if run.Result == "" {
				run.Run = *event.Run
			}
			started, run.Position = event.Run.Result == "", read.Position
		}
	}
	slices.Reverse(run.Events)
	return run, nil
}

// NextStart returns when the run that Next would return began. For a run that ended, that takes one entry.
func (h *History) NextStart(ctx context.Context) (started time.Time, found bool, err error) {
	if h.next == nil {
		if err := h.fill(ctx); err != nil || len(h.ahead) == 0 {
			return started, false, err
		}
		if events := h.ahead[len(h.ahead)-1].events; len(events) > 0 && events[len(events)-1].Run != nil {
			return events[len(events)-1].Run.Started, true, nil
		}
		if h.next, err = h.Next(ctx); h.next == nil {
			return started, false, err
		}
	}
	return h.next.Started, true, nil
}

// fill fetches more entries if none is waiting: one at first, and then as many as have been fetched so far.
func (h *History) fill(ctx context.Context) error {
	if len(h.ahead) > 0 {
		return nil
	}
	count := min(h.unread, max(h.fetched, 1), maxReadAhead)
	entries, err := h.fetch(ctx, h.unread-count+1, count)
	if err == nil {
		h.ahead, h.unread, h.fetched = entries, h.unread-count, h.fetched+count
	}
	return err
}

func (h *History) fetch(ctx context.Context, first, count uint64) ([]loggedEntry, error) {
	entries, log := make([]loggedEntry, count), logPrefix(h.stack)
	var tasks errgroup.Group
	for i := range count {
		tasks.Go(func() (err error) {
			var lines []byte
			if entries[i].entry, lines, err = h.store.readEntry(ctx, log, first+i); err == nil {
				entries[i].events, err = h.store.decodeEvents(logKey(log, first+i, entrySuffix), lines)
			}
			return err
		})
	}
	return entries, tasks.Wait()
}

// RewindTo makes the run that holds a position of the log the next one, without reading the runs after it.
func (h *History) RewindTo(ctx context.Context, position uint64) error {
	h.ahead, h.next = nil, nil
	for h.unread = min(position, h.head); h.unread < h.head; {
		later, err := h.fetch(ctx, h.unread+1, min(h.head-h.unread, h.unread-position+1, maxReadAhead))
		if err != nil {
			return err
		}
		for _, read := range later {
			if slices.ContainsFunc(read.events, func(event model.Event) bool { return event.Run != nil && event.Run.Result == "" }) {
				return nil
			}
			h.unread++
		}
	}
	return nil
}
