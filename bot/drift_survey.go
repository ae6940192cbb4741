package bot

import (
	"context"
	"slices"
	"time"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// finding is what a check learned of one stack.
type finding struct {
	plan *model.StackPlan
	// fault is why the stack could not be simulated. The plan then has at most the drift.
	fault error
	// busy is set when the stack is being applied, so that what was read may be the apply's own work.
	busy bool
}

// survey simulates the wanted stacks at the default branch's head.
func (d *round) survey(ctx context.Context, wanted func(stack string) bool) (map[string]finding, error) {
	before, err := d.Store.Load(ctx)
	if err != nil {
		return nil, err
	}
	d.recorded = before.Stacks
	findings := map[string]finding{}
	var names []string
	for name, recorded := range before.Stacks {
		switch {
		case !wanted(name):
		case d.isBusy(ctx, name, recorded):
			findings[name] = finding{busy: true}
		default:
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return findings, ctx.Err()
	}
	if d.head, err = d.Mirror.FetchBranch(ctx, d.branch); err != nil {
		return nil, err
	}
	if d.book, err = d.rulesAt(ctx, d.head); err != nil {
		return nil, err
	}
	var fault error
	if d.declared, fault = d.source(d.head)(ctx); fault == nil {
		d.simulateApart(ctx, names, findings)
	} else {
		for _, name := range names {
			findings[name] = d.withoutCode(ctx, name, fault)
		}
	}
	after, err := d.Store.Load(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if now := after.Stacks[name]; now == nil || now.Position != before.Stacks[name].Position {
			findings[name] = finding{busy: true}
		}
	}
	return findings, ctx.Err()
}

// isBusy reports whether a stack is being applied, or has a merged drift pull request that is about to be.
func (d *round) isBusy(ctx context.Context, name string, recorded *model.StackState) bool {
	if pending := d.ledger.Stacks[name]; pending != nil && pending.isUnderWay() {
		return true
	}
	if pull := d.pulls[name]; pull.MergeCommit != "" && (d.ledger.Collected.isNew(int64(pull.Number), pull.MergedAt) ||
		slices.ContainsFunc(d.ledger.Arrivals, func(a arrival) bool { return a.Pull == pull.Number })) {
		return true
	}
	if recorded.LastRun == nil || recorded.LastRun.Result != "" {
		return false
	}
	// A run with no result may have died, and then its lease is free.
	const leaseWait = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, leaseWait)
	defer cancel()
	return d.Store.AwaitFree(ctx, name) != nil
}

// simulateApart simulates stacks together, and in halves when that fails, so that one's fault hides no other's drift.
func (d *round) simulateApart(ctx context.Context, names []string, findings map[string]finding) {
	simulated, fault := d.Engine.Simulate(ctx, engine.Request{Source: engine.Evaluated(d.declared), Stacks: names})
	switch {
	case fault == nil:
		for _, name := range names {
			// A stack that is no longer declared has no plan, and is left alone.
			findings[name] = finding{plan: &model.StackPlan{Name: name}}
			if plan := simulated.Stack(name); plan != nil {
				findings[name] = finding{plan: plan}
			}
		}
	case len(names) == 1:
		findings[names[0]] = d.withoutCode(ctx, names[0], fault)
	case ctx.Err() == nil:
		d.simulateApart(ctx, names[:len(names)/2], findings)
		d.simulateApart(ctx, names[len(names)/2:], findings)
	}
}

// withoutCode finds a stack's drift from state alone, since the fault may lie in the code or in a dependent stack.
func (d *round) withoutCode(ctx context.Context, name string, fault error) finding {
	if found, err := d.Engine.Drift(ctx, []string{name}); err == nil && found.Stack(name) != nil {
		return finding{plan: found.Stack(name), fault: fault}
	}
	return finding{plan: &model.StackPlan{Name: name}, fault: fault}
}
