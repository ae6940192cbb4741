package state

import (
	"context"
	"errors"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/trueup-iac/trueup/engine/model"
)

// Contents is every stack in a store.
type Contents struct {
	Stacks map[string]*model.StackState
	// Unmarked means that a remote store has no marker: it is new, or its URL is mistyped.
	Unmarked bool
}

// entry is the first line of a log entry's body. Its events follow.
type entry struct {
	Stack    string `json:"stack"`
	Position uint64 `json:"position"`
	// Lease is absent from a run's last entry.
	Lease *lease `json:"lease,omitzero"`
}

// tail holds the positions of a log's newest entry and newest snapshot. Zero means none.
type tail struct {
	head, snapshot uint64
}

// Load reads every stack, in parallel. It refuses the state of another repository.
func (s *Store) Load(ctx context.Context) (*Contents, error) {
	contents := &Contents{Stacks: map[string]*model.StackState{}}
	var mu sync.Mutex
	// These hold positions by log: where each ends, and where its mark says that it does.
	heads, marks := map[string]uint64{}, map[string]uint64{}
	tasks, tasksCtx := errgroup.WithContext(ctx)
	tasks.Go(func() error {
		return s.walkEnds(tasksCtx, endsPrefix, func(log string, position uint64) { marks[log] = max(marks[log], position) })
	})
	tasks.Go(func() error {
		marked, err := s.checkMarker(tasksCtx)
		contents.Unmarked = !marked && s.place.isRemote()
		return err
	})
	tasks.Go(func() error {
		names, err := s.children(tasksCtx, stacksPrefix)
		for _, name := range names {
			if !strings.HasSuffix(name, "/") {
				continue
			}
			tasks.Go(func() error {
				stack, _, err := s.readLog(tasksCtx, stacksPrefix+name)
				if err == nil && stack.Position > 0 {
					mu.Lock()
					defer mu.Unlock()
					contents.Stacks[stack.Stack.Name], heads[stacksPrefix+name] = stack, stack.Position
				}
				return err
			})
		}
		return err
	})
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	for log, marked := range marks {
		if heads[log] >= marked {
			continue
		}
		if err := s.checkEnd(ctx, log, marked); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// findTail lists a log from its newest object back to its newest snapshot.
func (s *Store) findTail(ctx context.Context, log string) (found tail, err error) {
	err = s.walk(ctx, log, func(key string) bool {
		position, suffix, ok := parseLogKey(log, key)
		if ok {
			found.head = max(found.head, position)
			if suffix == snapshotSuffix {
				found.snapshot = position
			}
		}
		return found.snapshot == 0
	})
	return found, err
}

// readLog folds a whole log, and says what it read.
func (s *Store) readLog(ctx context.Context, log string) (*model.StackState, tail, error) {
	var vanished uint64
	for {
		end, err := s.findTail(ctx, log)
		if err != nil {
			return nil, end, err
		}
		stack, err := s.fold(ctx, log, end)
		if !errors.Is(err, errAbsent) || end.snapshot == vanished {
			return stack, end, err
		}
		// A newer snapshot has replaced the one that was listed.
		vanished = end.snapshot
	}
}

// fold reads a snapshot and the entries after it, all at once. It returns errAbsent if the snapshot has gone.
func (s *Store) fold(ctx context.Context, log string, end tail) (*model.StackState, error) {
	stack := model.NewStackState("")
	tasks, tasksCtx := errgroup.WithContext(ctx)
	tasks.SetLimit(parallelReads)
	if end.snapshot > 0 {
		tasks.Go(func() (err error) {
			stack, err = s.readSnapshot(tasksCtx, logKey(log, end.snapshot, snapshotSuffix))
			return err
		})
	}
	type contents struct {
		entry
		events []model.Event
	}
	var entries []*contents
	for position := end.snapshot + 1; position <= end.head && tasksCtx.Err() == nil; position++ {
		read := new(contents)
		entries = append(entries, read)
		tasks.Go(func() (err error) {
			var lines []byte
			if read.entry, lines, err = s.readEntry(tasksCtx, log, position); err == nil {
				read.events, err = s.decodeEvents(logKey(log, position, entrySuffix), lines)
			}
			return err
		})
	}
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, read := range entries {
		for _, event := range read.events {
			stack.Fold(event)
		}
		stack.Stack.Name, stack.Position = read.Stack, read.Position
	}
	return stack, nil
}

// readEntry reads an entry that must exist.
func (s *Store) readEntry(ctx context.Context, log string, position uint64) (entry, []byte, error) {
	key := logKey(log, position, entrySuffix)
	read, lines, err := fetch[entry](ctx, s, key)
	if errors.Is(err, errAbsent) {
		err = s.unreadable(key, "is missing, which leaves a gap in its log: restore it from a backup")
	}
	return read, lines, err
}
