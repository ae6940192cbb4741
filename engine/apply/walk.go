package apply

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/trueup-iac/trueup/engine/plan"
)

// errStopped is the fate of a step that was not tried, or not seen through, because the run was told to stop.
var errStopped = errors.New("the run was stopped")

// blockedError is the fate of a step that was not tried, because one before it failed.
type blockedError struct{ by *plan.Unit }

func (e *blockedError) Error() string {
	return fmt.Sprintf("it waits for %s, which failed", e.by.Address)
}

// node is a step with what the walk keeps about it.
type node struct {
	plan.Step
	next    []*node
	waiting atomic.Int32
	// fate is set by the first step before this one that does not succeed.
	fate atomic.Pointer[error]
	// leavesStack is set when a step in another log comes next, so that this one's result must be durable first.
	leavesStack bool
}

// walk runs each step as soon as those before it have ended. A failure stops only what comes after it.
func (r *run) walk(steps []plan.Step) {
	nodes := make([]node, len(steps))
	for i, step := range steps {
		n := &nodes[i]
		n.Step = step
		n.waiting.Store(int32(len(step.After)))
		for _, index := range step.After {
			before := &nodes[index]
			before.next = append(before.next, n)
			first := steps[index].Unit
			before.leavesStack = before.leavesStack || first != nil && (step.Unit == nil || first.Address.Stack != step.Unit.Address.Stack)
		}
		r.expect(step)
	}
	var running sync.WaitGroup
	var visit func(n *node)
	visit = func(n *node) {
		err := r.attempt(n)
		if err != nil && !errors.Is(err, errStopped) && n.fate.Load() == nil {
			err = &blockedError{by: n.Unit}
		}
		for _, next := range n.next {
			if err != nil {
				next.fate.CompareAndSwap(nil, &err)
			}
			if next.waiting.Add(-1) == 0 {
				running.Go(func() { visit(next) })
			}
		}
		if n.Work != plan.Wait && err == nil {
			// Dependents in the same log need not wait for this. If it fails, so does the end of the run.
			_ = r.stacks[n.Unit.Address.Stack].log.Append()
		}
	}
	for i := range nodes {
		if len(nodes[i].After) == 0 {
			running.Go(func() { visit(&nodes[i]) })
		}
	}
	running.Wait()
}

func (r *run) attempt(n *node) (err error) {
	if fate := n.fate.Load(); fate != nil {
		err = *fate
	}
	if n.Work == plan.Wait {
		return err
	}
	stack := r.stacks[n.Unit.Address.Stack]
	if err == nil && stack.starting.Err() != nil {
		err = errStopped
	}
	if err == nil {
		err = r.do(stack, n.Step)
	}
	if err == nil && n.leavesStack {
		err = stack.log.Append()
	}
	r.finished(stack, n.Step, err)
	return err
}
