package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// maxAttempts bounds how often a plan is made anew because another apply got in first.
const maxAttempts = 10

var errUnfinished = model.Problems{{
	Message: "the apply did not finish",
	Advice:  "What was done is recorded. Run the command again to go on from there.",
}}

// carryOut simulates, shows, confirms and applies. A plan that was overtaken is never applied: the new one is shown
// and confirmed in its place.
func carryOut(ctx context.Context, c *console, w *workspace, given consent, simulate func() (*engine.Simulation, error)) error {
	for attempt := 1; ; attempt++ {
		simulation, err := simulate()
		if err != nil {
			return err
		}
		err = confirmAndApply(ctx, c, w.engine, given, simulation)
		held, isHeld := errors.AsType[*state.HeldError](err)
		switch {
		case !isHeld && !errors.Is(err, engine.ErrStale):
			return err
		case attempt == maxAttempts:
			return fmt.Errorf("other applies got in first %d times, so nothing was applied: %w", maxAttempts, err)
		case isHeld:
			c.err.notice(held.Error() + ". Waiting for it to finish.")
			if err := w.store.AwaitFree(ctx, held.Stack); err != nil {
				return err
			}
		}
		c.err.notice("State has changed since that plan was made. Simulating again.")
	}
}

func confirmAndApply(ctx context.Context, c *console, e *engine.Engine, given consent, simulation *engine.Simulation) error {
	plan := simulation.Plan
	c.showPlan(plan)
	// A plan that could not be printed was not seen.
	if err := c.out.flush(); err != nil {
		return exitError
	}
	stacks := plan.Applicable(func(*model.StackPlan) bool { return true })
	if len(stacks) > 0 {
		if err := given.obtain(ctx, c, plan, stacks); err != nil {
			return err
		}
		progress := startProgress(ctx, c.err, len(changesIn(plan, stacks)))
		outcome, err := e.Apply(ctx, simulation, engine.ApplyOptions{
			Stacks: stacks, Origin: model.Origin{Actor: currentUser()}, Progress: progress.report,
		})
		progress.stop()
		if outcome != nil {
			c.showOutcome(outcome)
		}
		if err != nil {
			return err
		}
		if !outcome.Succeeded() {
			return errUnfinished
		}
	}
	if plan.Blocked() {
		c.showStopped(plan, stacks)
		return exitUndecided
	}
	return nil
}

func changesIn(plan *model.Plan, stacks []string) []*model.Change {
	var changes []*model.Change
	for _, name := range stacks {
		changes = append(changes, plan.Stack(name).Changes...)
	}
	return changes
}

func currentUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	// A container often runs as an id that has no name.
	return "uid " + strconv.Itoa(os.Getuid())
}
