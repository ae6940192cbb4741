package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// policyActor stands in a stack's history where a person's name would.
const policyActor = "auto-reconcile"

// restore carries out a stack's auto-reconcile policy. When it does not act, the drift needs a pull request.
func (d *round) restore(ctx context.Context, name string) (acted bool, err error) {
	hasPolicy := slices.ContainsFunc(d.declared.Stacks, func(s model.Stack) bool { return s.Name == name && s.AutoReconcile })
	if !hasPolicy || d.book.Frozen(name) != "" || d.ledger.Stacks[name] != nil || d.task.Force {
		return false, nil
	}
	forced, err := d.Engine.Simulate(ctx, engine.Request{Source: engine.Evaluated(d.declared), Stacks: []string{name}, Force: true})
	if isInCode(err) {
		return false, nil
	}
	if err != nil || !forced.Stack(name).Restorable {
		return false, err
	}
	stack, plan := d.Stacks[name], forced.Stack(name)
	// If it comes to nothing, the next sweep checks the stack again.
	stack.Again = true
	// A newer commit may have lifted the policy, or taken the change into the code.
	if head, err := d.Mirror.FetchBranch(ctx, d.branch); err != nil || head != d.head {
		return true, err
	}
	// This report stands if the process is killed, so that the policy never acts in silence.
	if err := d.storeReport(ctx, plan, &model.StackOutcome{Name: name}); err != nil {
		return true, err
	}
	d.Log.Info("putting back", "stack", name)
	// It restores the baseline, so the stack stays at the commit that it was applied from.
	origin := model.Origin{Commit: plan.LastCommit, Actor: policyActor}
	tried, err := d.applyStacks(ctx, forced, engine.ApplyOptions{Stacks: []string{name}, Origin: origin})
	if tried.again {
		stack.Unsaid = nil
		return true, errors.Join(err, d.save(ctx))
	} else if err != nil {
		return true, err
	}
	if err := d.storeReport(ctx, plan, tried.Stacks[0]); err != nil {
		return true, err
	}
	if err := d.endRestore(ctx, name); err != nil {
		return true, err
	}
	stack.Again = false
	if !tried.Succeeded() {
		return false, nil
	}
	stack.Drifted = 0
	return true, d.withdraw(ctx, name)
}

func (d *round) storeReport(ctx context.Context, plan *model.StackPlan, outcome *model.StackOutcome) error {
	body, err := templates.Restored(plan.Drift, outcome)
	if err != nil {
		return err
	}
	d.Stacks[plan.Name].Unsaid = new(newPost(statusThread, body, nil))
	return d.save(ctx)
}

// endRestore posts the report of a stack's auto-reconcile, if there is one. However far that got, the pull requests on
// the stack may show drift that is gone, so they are simulated again.
func (d *round) endRestore(ctx context.Context, name string) error {
	stack := d.Stacks[name]
	if stack.Unsaid == nil {
		return nil
	}
	outdated, err := d.outdatePulls(ctx, name)
	if err != nil {
		return err
	}
	// The check's own work is no reason for another.
	d.next, stack.Seen.Revision = append(d.next, outdated...), stack.Seen.Revision+1
	issue, err := d.findStatusIssue(ctx)
	if err == nil {
		_, err = d.postOnce(ctx, issue.Number, stack.Unsaid.Marker, stack.Unsaid.Body)
	}
	if err := d.unlessRefused(err); err != nil {
		return err
	}
	stack.Unsaid = nil
	return d.save(ctx)
}
