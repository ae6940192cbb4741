// Package apply carries out a plan. It is the only caller of the plugins' mutations.
//
// Every mutation is bracketed by two writes to its stack's log: the intent before it, and the result after it. A
// run that dies between the two leaves an open intent, which Recover settles.
package apply

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/trueup-iac/trueup/engine/connect"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/plan"
	"github.com/trueup-iac/trueup/state"
)

// Job is a plan with the means and the approval to apply it.
type Job struct {
	Plan   *plan.Plan
	Store  *state.Store
	Pool   *connect.Pool
	Stacks []string
	// OriginOf says on whose behalf a stack is applied.
	OriginOf func(stack string) model.Origin
	// Progress may be nil.
	Progress func(model.Progress)
}

// run is a Job under way.
type run struct {
	Job
	stacks map[string]*stackRun

	// mu guards the outcomes, and keeps calls to Progress apart.
	mu       sync.Mutex
	changes  map[*model.Change]*changeRun
	warnings []model.Warning
}

// Apply takes the stacks' leases and walks the plan's graph. Its error means that no cloud was changed: what goes
// wrong after that is in the outcome. Once ctx ends nothing new starts, and calls in flight get a short grace.
func Apply(ctx context.Context, job Job) (*model.Outcome, error) {
	// Recovery can lose its lease part of the way, and another run can die after it. A new intent would erase the old.
	for _, name := range job.Stacks {
		for _, intent := range job.Plan.State(name).Intents {
			if !intent.Unknown {
				return nil, fmt.Errorf("stack %q has a call to settle: %w", name, state.ErrMoved)
			}
		}
	}
	if err := job.recheckEntangled(ctx); err != nil {
		return nil, err
	}
	r, err := begin(ctx, job)
	if err != nil {
		return nil, err
	}
	if err := r.checkNeighbours(ctx); err != nil {
		r.giveWay()
		return nil, err
	}
	for name, stack := range r.stacks {
		stack.log.Queue(job.Plan.Settings(name)...)
	}
	r.walk(job.Plan.Steps(job.Stacks))
	return r.end(), nil
}

// stackRun is one stack's part of a run.
type stackRun struct {
	log *state.Writer
	// starting ends when no new call may start, and calling when those in flight must stop too.
	starting, calling context.Context
	release           func()

	record  model.Run
	outcome model.StackOutcome
	// unfinished is set once any step is left undone.
	unfinished bool
	// skipped is set when the run ends before its first step, on a stack that had nothing unfinished.
	skipped bool
}

// changeRun follows a change across its steps.
type changeRun struct {
	steps   int
	started time.Time
	ended   bool
}
