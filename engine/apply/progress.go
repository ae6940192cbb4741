package apply

import (
	"errors"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/plan"
)

// expect counts a step towards its change. A replacement has two, and a renamed one three.
func (r *run) expect(step plan.Step) {
	if step.Work == plan.Wait || step.Unit.Change() == nil {
		return
	}
	change := step.Unit.Change()
	if r.changes[change] == nil {
		r.changes[change] = &changeRun{}
	}
	r.changes[change].steps++
}

// started reports a change when its first step gets going.
func (r *run) started(u *plan.Unit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.changes[u.Change()]; c != nil && c.started.IsZero() {
		c.started = time.Now()
		r.report(model.Progress{Change: u.Change()})
	}
}

// finished takes a step's end into the outcome, and reports its change once that has ended too.
func (r *run) finished(stack *stackRun, step plan.Step, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change, outcome := step.Unit.Change(), &stack.outcome
	progress := model.Progress{Change: change, Result: model.Succeeded}
	blocked, isBlocked := errors.AsType[*blockedError](err)
	switch {
	case err == nil:
	case isBlocked || errors.Is(err, errStopped):
		stack.unfinished, progress.Result = true, model.Skipped
		// A stack that is held up by another has failed too, or it would pass for one that may simply be resumed.
		if isBlocked && blocked.by.Address.Stack != outcome.Name && len(outcome.Failures) == 0 {
			outcome.Failures = append(outcome.Failures, model.Failure{Address: step.Unit.Address, Message: err.Error()})
		}
	default:
		progress.Result, progress.Message = model.Failed, err.Error()
		failure := model.Failure{Address: step.Unit.Address, Message: err.Error()}
		if change != nil {
			failure.Action = change.Action
		}
		outcome.Failures = append(outcome.Failures, failure)
	}

	c := r.changes[change]
	if c == nil || c.ended {
		return
	}
	if c.steps--; err == nil && c.steps > 0 {
		return
	}
	c.ended = true
	if err == nil {
		outcome.Done.Add(change.Action)
	} else if progress.Result == model.Skipped {
		outcome.Skipped = append(outcome.Skipped, change.Address)
	}
	if !c.started.IsZero() {
		progress.Took = time.Since(c.started)
	}
	r.report(progress)
}

func (r *run) report(progress model.Progress) {
	if r.Progress != nil {
		r.Progress(progress)
	}
}

func (r *run) warn(address model.Address, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, model.Warning{Stack: address.Stack, Address: address, Message: message})
}
