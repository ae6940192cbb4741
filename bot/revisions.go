package bot

import (
	"context"
	"maps"

	"github.com/trueup-iac/trueup/state"
)

// revisions is how the merge flow tells open pull requests that their simulations are out of date. Being stored, the
// message outlives a restart.
type revisions struct {
	// Commit is the default branch's head, as last concluded.
	Commit string `json:"commit"`
	// Rules is the digest of the rules at Commit.
	Rules string `json:"rules,omitzero"`
	// Stacks counts how often each stack was applied or held anew.
	Stacks map[string]int `json:"stacks,omitempty"`
}

func advanceRevisions(ctx context.Context, store *state.Store, commit, rules string, changed []string) error {
	current, err := revisionsNote.get(ctx, store)
	if err != nil {
		return err
	}
	next := revisions{Commit: commit, Rules: rules, Stacks: map[string]int{}}
	maps.Copy(next.Stacks, current.Stacks)
	for _, stack := range changed {
		next.Stacks[stack]++
	}
	return revisionsNote.put(ctx, store, next)
}
