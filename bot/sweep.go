package bot

import (
	"context"
	"slices"
)

// sweep finds the work that no event announced. It asks GitHub for two lists, however many pull requests are open.
func (r *Repository) sweep(ctx context.Context, branch string) ([]Task, error) {
	noted, err := simulations.list(ctx, r.Store)
	if err != nil {
		return nil, err
	}
	open, err := r.GitHub.OpenPulls(ctx)
	if err != nil {
		return nil, err
	}
	revisions, err := revisionsNote.get(ctx, r.Store)
	if err != nil {
		return nil, err
	}
	tasks := []Task{{Flow: Merge}, {Flow: Commands}, {Flow: Drift, IfDue: true}}
	queued, err := r.GitHub.QueueEntries(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range queued {
		tasks = append(tasks, Task{Flow: Queue, Pull: entry.Pull})
	}
	current := map[int]bool{}
	for _, pull := range open {
		last, err := simulations.get(ctx, r.Store, pull.Number)
		if err != nil {
			return nil, err
		}
		now, err := r.occasionOf(ctx, pull, branch, revisions)
		if err != nil {
			return nil, err
		}
		current[pull.Number] = last.Posted && last.answers(now)
		noted = append(noted, pull.Number)
	}
	// A pull request that has a note and is not open has closed, perhaps with its check still pending.
	slices.Sort(noted)
	for _, number := range slices.Compact(noted) {
		if !current[number] {
			tasks = append(tasks, Task{Flow: PullRequest, Pull: number})
		}
	}
	return tasks, nil
}
