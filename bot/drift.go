package bot

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
)

// round is one run of the drift flow.
type round struct {
	*Repository
	watch
	task   Task
	branch string
	// pulls holds the latest drift pull request of each stack that has one.
	pulls     map[string]github.Pull
	revisions revisions
	ledger    ledger

	// head is the default branch's, and declared and book are what it evaluates to.
	head     string
	declared *model.Forma
	book     rulebook
	// recorded is the state that the check started from.
	recorded map[string]*model.StackState
	next     []Task
}

// lookForDrift checks the stacks that a task calls for, and then brings the status issue up to date.
func (r *Repository) lookForDrift(ctx context.Context, task Task, branch string) (next []Task, err error) {
	d := &round{Repository: r, task: task, branch: branch, pulls: map[string]github.Pull{}}
	if d.watch, err = watchNote.get(ctx, r.Store); err != nil {
		return nil, err
	}
	if d.revisions, err = revisionsNote.get(ctx, r.Store); err != nil {
		return nil, err
	}
	began := time.Now()
	// The schedule follows the clock, so that neither a slow check nor a restart shifts it.
	scheduled := r.DriftInterval > 0 && began.Truncate(r.DriftInterval).After(d.Checked)
	every := task.Stack == "" && (!task.IfDue || scheduled)
	due, err := d.catchUp(ctx)
	if err != nil {
		return nil, err
	}
	if task.Stack != "" {
		due = []string{task.Stack}
	}
	if every || len(due) > 0 {
		if err := d.check(ctx, func(name string) bool { return every || slices.Contains(due, name) }); err != nil {
			return nil, err
		}
		if every {
			d.Checked = began
		}
		if err := d.save(ctx); err != nil {
			return nil, err
		}
	}
	return d.next, r.unlessRefused(r.updateStatus(ctx, d.watch))
}

func (d *round) save(ctx context.Context) error { return watchNote.put(ctx, d.Store, d.watch) }

// catchUp finishes what a kill cut short, and returns the stacks whose last check is out of date.
func (d *round) catchUp(ctx context.Context) (due []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(d.Stacks)) {
		stack := d.Stacks[name]
		if err := d.endRestore(ctx, name); err != nil {
			return nil, err
		}
		if err := d.finishOpening(ctx, stack); err != nil {
			return nil, err
		}
		if stack.Open || stack.Dismissed {
			if d.pulls[name], err = d.GitHub.Pull(ctx, stack.Pull); err != nil {
				return nil, err
			}
		}
		if outdated, err := d.isOutdated(ctx, name); err != nil {
			return nil, err
		} else if outdated {
			due = append(due, name)
		}
	}
	return due, nil
}

func (d *round) isOutdated(ctx context.Context, name string) (bool, error) {
	stack := d.Stacks[name]
	if pull := d.pulls[name]; stack.Again || stack.Open != pull.Open || stack.Stuck != "" && stack.Stuck != pull.Head {
		return true, nil
	}
	if stack.Patch != 0 {
		if patch, err := d.GitHub.Pull(ctx, stack.Patch); err != nil || !patch.Open {
			return true, err
		}
	}
	decided, err := d.choicesFor(ctx, name)
	now := d.circumstancesOf(name, decided)
	if !stack.Open {
		// With no branch to keep mergeable, only an apply of the stack matters.
		return stack.Drifted > 0 && now.Revision != stack.Seen.Revision, err
	}
	return now != stack.Seen, err
}

func (d *round) choicesFor(ctx context.Context, name string) ([]choice, error) {
	if !d.pulls[name].Open {
		return nil, nil
	}
	return d.choicesOn(ctx, d.pulls[name].Number)
}

func (d *round) circumstancesOf(name string, decided []choice) circumstances {
	now := circumstances{Commit: d.revisions.Commit, Revision: d.revisions.Stacks[name]}
	for _, chosen := range decided {
		now.Choice = max(now.Choice, chosen.Comment)
	}
	return now
}

// check looks at the recorded stacks that are wanted. Trouble with one is noted, and stops no other.
func (d *round) check(ctx context.Context, wanted func(stack string) bool) (err error) {
	// The ledger is read before the stacks, so that a merge which it has dealt with shows in them.
	if d.ledger, err = ledgerNote.get(ctx, d.Store); err != nil {
		return err
	}
	findings, err := d.survey(ctx, wanted)
	if err != nil {
		return err
	}
	if d.Stacks == nil {
		d.Stacks = map[string]*watchedStack{}
	}
	seen := Finding{Flow: Drift, Commit: d.head, Plan: &model.Plan{}, Failures: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(findings)) {
		if d.Stacks[name] == nil {
			d.Stacks[name] = &watchedStack{}
		}
		stack, found := d.Stacks[name], findings[name]
		if stack.Again = found.busy; found.busy {
			continue
		}
		if err := d.respond(ctx, name, found); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			stack.Failure, stack.Again = err.Error(), true
		}
		d.Log.Info("checked for drift", "stack", name, "drift", stack.Drifted, "failure", stack.Failure)
		if seen.Plan.Stacks = append(seen.Plan.Stacks, found.plan); stack.Failure != "" {
			seen.Failures[name] = stack.Failure
		}
	}
	d.observe(seen)
	return nil
}
