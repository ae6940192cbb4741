package bot

import (
	"context"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// respond does what one stack's drift calls for.
func (d *round) respond(ctx context.Context, name string, found finding) error {
	stack, pull := d.Stacks[name], d.pulls[name]
	decided, err := d.choicesFor(ctx, name)
	if err != nil {
		return err
	}
	if pull.Number != 0 {
		stack.Open, stack.Dismissed = pull.Open, !pull.Open && pull.MergeCommit == ""
	}
	undecided := slices.DeleteFunc(slices.Clone(found.plan.Drift), func(drift model.Drift) bool { return drift.InCode })
	stack.Drifted, stack.Failure, stack.Stuck, stack.Patch, stack.Seen = len(undecided), "", "", 0, d.circumstancesOf(name, decided)
	switch {
	case found.fault != nil:
		stack.Failure = found.fault.Error()
		return nil //nolint:nilerr // The fault is this check's result, and goes on the status issue.
	case len(undecided) == 0:
		d.handOver(found.plan)
		return d.withdraw(ctx, name)
	case d.isDecided(undecided) && len(decided) == 0:
		// An open pull request would go on proposing drift that has gone. One with commands of its own is kept up instead.
		return d.withdraw(ctx, name)
	}
	if acted, err := d.restore(ctx, name); acted || err != nil {
		return err
	}
	if !stack.Open && !d.task.Force {
		if stack.Patch, err = d.patchBehind(ctx, d.recorded[name].LastRun, undecided); stack.Patch != 0 || err != nil {
			return err
		}
		if dismissed, err := d.wasDismissed(ctx, stack, undecided); dismissed || err != nil {
			return err
		}
	}
	return d.propose(ctx, name, undecided, decided)
}

// handOver gives the merge flow a plan that neither a commit nor drift explains, such as a secret's new value.
func (d *round) handOver(plan *model.StackPlan) {
	if plan.Pending && d.ledger.Settled && d.ledger.Commit == d.head && d.ledger.Stacks[plan.Name] == nil {
		d.next = append(d.next, Task{Flow: Merge, Force: true})
	}
}

// isDecided reports whether merged pull requests, which wait to be applied, have decided all of this drift.
func (d *round) isDecided(drift []model.Drift) bool {
	ruled := d.ledger.ruling().latest()
	return !slices.ContainsFunc(drift, func(change model.Drift) bool { return ruled[change.ID].Decision == "" })
}

// wasDismissed reports whether a person has closed a pull request that showed all of this drift.
func (d *round) wasDismissed(ctx context.Context, stack *watchedStack, drift []model.Drift) (bool, error) {
	if !stack.Dismissed {
		return false, nil
	}
	closed, err := driftPulls.get(ctx, d.Store, stack.Pull)
	shown := map[string]bool{}
	for _, change := range closed.Shown {
		shown[change.ID] = true
	}
	return !slices.ContainsFunc(drift, func(change model.Drift) bool { return !shown[change.ID] }), err
}

// patchBehind returns the open pull request whose /patch made all of a stack's drift, or zero.
func (d *round) patchBehind(ctx context.Context, last *model.Run, drift []model.Drift) (int, error) {
	if last == nil || last.Mode != model.PatchMode || len(last.Origin.PullRequests) == 0 ||
		slices.ContainsFunc(drift, func(change model.Drift) bool { return !change.Patched }) {
		return 0, nil
	}
	pull, err := d.GitHub.Pull(ctx, last.Origin.PullRequests[0])
	if err != nil || !pull.Open {
		return 0, err
	}
	return pull.Number, nil
}
