package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/state"
)

// checkNeighbours makes sure that the stacks which the run does not hold still allow its plan: none that it uses has
// moved, and none has started to use what it destroys.
//
// Every run takes its leases, saying which stacks it uses, before it looks. So of two runs that would cross, at
// least one sees the other and gives way, and runs that have nothing to do with each other never wait.
func (r *run) checkNeighbours(ctx context.Context) error {
	used := map[string]bool{}
	for _, stack := range r.stacks {
		for _, name := range stack.record.Uses {
			if r.stacks[name] == nil {
				used[name] = true
			}
		}
	}
	losing := map[string]bool{}
	for _, u := range r.Plan.Doomed(r.Stacks) {
		losing[u.Address.Stack], losing[u.Stored.Address.Stack] = true, true
	}
	if len(used)+len(losing) == 0 {
		return nil
	}
	contents, err := r.Store.Load(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(contents.Stacks)) {
		now := contents.Stacks[name]
		if r.stacks[name] != nil {
			continue
		}
		running := now.LastRun != nil && now.LastRun.Result == ""
		// A forget is never a stack's last run, so only the lease tells whether a used stack is about to lose records.
		if used[name] || running && slices.ContainsFunc(now.LastRun.Uses, func(stack string) bool { return losing[stack] }) {
			if err := r.Store.CheckIdle(ctx, now); err != nil {
				return err
			}
		}
		if now.Position != r.Plan.State(name).Position && (used[name] || r.Plan.UsesDoomed(now, r.Stacks)) {
			return fmt.Errorf("stack %q: %w", name, state.ErrMoved)
		}
	}
	return nil
}
