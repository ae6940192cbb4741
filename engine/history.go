package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// HistoryRequest says which runs to list.
type HistoryRequest struct {
	// Stacks is all of them when empty.
	Stacks []string
	// Selectors keeps only the runs that touched those resources, under any of their addresses, and adds the changes.
	Selectors []string
	Limit     int
}

// History returns past runs, newest first. It reads each log backwards, and no further than it needs to.
func (e *Engine) History(ctx context.Context, request HistoryRequest) ([]*model.PastRun, error) {
	b, err := e.openBooks(ctx, request.Stacks)
	if err != nil {
		return nil, err
	}
	if len(request.Selectors) > 0 {
		addresses, err := b.resolve(ctx, request.Selectors, b.byDriftID, b.inThePast)
		if err != nil {
			return nil, err
		}
		return b.trace(ctx, addresses, request.Limit)
	}
	line := b.newTimeline()
	if err := line.join(ctx, slices.Collect(maps.Keys(b.chosen))...); err != nil {
		return nil, err
	}
	var runs []*model.PastRun
	for len(runs) < request.Limit {
		stack, run, err := line.next(ctx)
		if run == nil {
			return runs, err
		}
		runs = append(runs, pastRun(stack, run))
	}
	return runs, nil
}

func pastRun(stack string, logged *state.LoggedRun) *model.PastRun {
	run := &model.PastRun{ID: model.RunID{Stack: stack, Position: logged.Position}, Run: logged.Run}
	written, touched := map[model.Address]bool{}, false
	for _, event := range logged.Events {
		touched = touched || !event.Subject().IsZero()
		if event.Put != nil || !event.Drop.IsZero() {
			written[event.Subject()] = true
		}
	}
	run.Recorded = len(written)
	switch {
	case logged.Live:
		run.Result = model.Running
	case run.Result == "":
		run.Result = model.Killed
	case run.Result == model.Interrupted && run.Planned.Total() == 0 && touched:
		run.Result = model.Recovered
	}
	return run
}

// timeline merges the runs of several stacks, newest first. Within a stack the log's order counts, not the clock.
type timeline struct {
	books
	logs map[string]*state.History
	// starts holds when the next run began, for each stack that has one. That of the stack in taken is out of date.
	starts map[string]time.Time
	taken  []string
}

func (b books) newTimeline() *timeline {
	return &timeline{books: b, logs: map[string]*state.History{}, starts: map[string]time.Time{}}
}

// join adds the stacks that are recorded and not in it yet.
func (t *timeline) join(ctx context.Context, stacks ...string) error {
	var joined []string
	for _, name := range stacks {
		if t.logs[name] == nil && t.all[name] != nil {
			t.logs[name], joined = t.history(name), append(joined, name)
		}
	}
	return t.peek(ctx, joined)
}

func (t *timeline) peek(ctx context.Context, stacks []string) error {
	var mu sync.Mutex
	var tasks errgroup.Group
	for _, name := range stacks {
		tasks.Go(func() error {
			started, found, err := t.logs[name].NextStart(ctx)
			mu.Lock()
			defer mu.Unlock()
			if t.starts[name] = started; !found {
				delete(t.starts, name)
			}
			return err
		})
	}
	return tasks.Wait()
}

// next returns no run after the oldest.
func (t *timeline) next(ctx context.Context) (string, *state.LoggedRun, error) {
	if err := cmp.Or(t.peek(ctx, t.taken), ctx.Err()); err != nil || len(t.starts) == 0 {
		return "", nil, err
	}
	newest := slices.MaxFunc(slices.Collect(maps.Keys(t.starts)), func(a, b string) int {
		return cmp.Or(t.starts[a].Compare(t.starts[b]), cmp.Compare(b, a))
	})
	t.taken = []string{newest}
	run, err := t.logs[newest].Next(ctx)
	return newest, run, err
}
