package bot

import (
	"context"
	"slices"
)

// revisions is how the flows that change stacks tell open pull requests that their simulations are out of date. Being
// stored, the message outlives a restart.
type revisions struct {
	// Commit is the default branch's head, as last concluded.
	Commit string `json:"commit"`
	// Rules is the digest of the rules at Commit.
	Rules string `json:"rules,omitzero"`
	// Stacks counts how often each stack was applied, held anew, patched or put back.
	Stacks map[string]int `json:"stacks,omitempty"`
}

// revise advances the revisions of some stacks, and makes any other change in the same write.
func (r *Repository) revise(ctx context.Context, stacks []string, change func(*revisions)) error {
	return r.Store.InTurn(ctx, segments(revisionsTurn), func(ctx context.Context) error {
		current, err := revisionsNote.get(ctx, r.Store)
		if err != nil {
			return err
		}
		if current.Stacks == nil {
			current.Stacks = map[string]int{}
		}
		for _, stack := range stacks {
			current.Stacks[stack]++
		}
		change(&current)
		return revisionsNote.put(ctx, r.Store, current)
	})
}

// outdatePulls records that stacks have changed without a merge, and returns a task for each pull request on them.
func (r *Repository) outdatePulls(ctx context.Context, stacks ...string) (next []Task, err error) {
	if err := r.revise(ctx, stacks, func(*revisions) {}); err != nil {
		return nil, err
	}
	numbers, err := simulations.list(ctx, r.Store)
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		last, err := simulations.get(ctx, r.Store, number)
		if err != nil {
			return nil, err
		}
		// One that is still being simulated has not said yet which stacks it is on.
		if !last.Posted || slices.ContainsFunc(stacks, last.shows) {
			next = append(next, Task{Flow: PullRequest, Pull: number})
		}
	}
	return next, nil
}
