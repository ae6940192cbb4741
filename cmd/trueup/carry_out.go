package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/apply"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// maxAttempts bounds how often a plan is made anew because it was overtaken.
const maxAttempts = 10

var errUnfinished = model.Problems{{
	Message: "the apply did not finish",
	Advice:  "What was done is recorded. Run the command again to go on from there.",
}}

// carryOut simulates, shows, confirms and applies. A plan that was overtaken is never applied: the new one is shown
// and confirmed in its place.
func carryOut(ctx context.Context, c *console, w *workspace, given consent, propose func(context.Context) (*proposal, error)) error {
	return untilNotOvertaken(ctx, c, w, func() error {
		proposed, err := propose(ctx)
		if err != nil {
			return err
		}
		return confirmAndApply(ctx, c, w.engine, given, proposed)
	})
}

// untilNotOvertaken tries again, once the stack is free, whenever another run has got in between.
func untilNotOvertaken(ctx context.Context, c *console, w *workspace, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		held, isHeld := errors.AsType[*state.HeldError](err)
		switch {
		case !isHeld && !errors.Is(err, engine.ErrStale) && !errors.Is(err, errDriftMoved):
			return err
		case attempt == maxAttempts:
			return fmt.Errorf("the plan was overtaken %d times, so nothing was applied: %w", maxAttempts, err)
		case isHeld:
			c.err.notice(held.Error() + ". Waiting for it to finish.")
			if err := w.store.AwaitFree(ctx, held.Stack); err != nil {
				return err
			}
		}
		cause := "State has changed since that plan was made."
		if errors.Is(err, apply.ErrChanged) {
			cause = "A resource that the plan destroys has changed since it was shown."
		}
		c.err.notice(cause + " Simulating again.")
	}
}

func confirmAndApply(ctx context.Context, c *console, e *engine.Engine, given consent, proposed *proposal) error {
	c.showPlan(proposed)
	// A plan that could not be printed was not seen.
	if err := c.out.flush(); err != nil {
		return exitError
	}
	stacks := applicable(proposed.Plan)
	if len(stacks) > 0 || !proposed.tally().empty() {
		if err := confirm(ctx, c, given, proposed); err != nil {
			return err
		}
		outcome, err := applyStacks(ctx, c, e, proposed, stacks)
		if err != nil {
			return err
		}
		if err := editCode(ctx, c, proposed, outcome); err != nil {
			return err
		}
		if !outcome.Succeeded() {
			return errUnfinished
		}
	}
	if proposed.Blocked() {
		c.showStopped(proposed.Plan, stacks)
		return exitUndecided
	}
	return nil
}

// confirm returns nil if the proposal is agreed to and, after the time that it took to ask or to edit, still stands.
func confirm(ctx context.Context, c *console, given consent, proposed *proposal) error {
	if err := given.obtain(ctx, c, proposed); err != nil {
		return err
	}
	if err := given.obtainAfterRestore(ctx, c, proposed); err != nil {
		return err
	}
	if given.canAsk(c) || len(proposed.edit.absorptions) > 0 {
		if err := proposed.recheck(ctx); err != nil {
			return err
		}
	}
	if err := proposed.edit.verify(); err != nil {
		return model.Problems{{Message: err.Error() + ", so nothing was changed", Advice: "Run the command again."}}
	}
	return nil
}

func applyStacks(ctx context.Context, c *console, e *engine.Engine, proposed *proposal, stacks []string) (*model.Outcome, error) {
	// An absorb that is recorded already leaves only the code to edit.
	if len(stacks) == 0 {
		return &model.Outcome{}, nil
	}
	progress := startProgress(ctx, c.err, proposed.tally().changes.Total())
	outcome, err := e.Apply(ctx, proposed.simulation, engine.ApplyOptions{
		Stacks: stacks, Origin: model.Origin{Checkout: proposed.checkout, Actor: currentUser()}, Progress: progress.report,
	})
	progress.stop()
	if outcome != nil {
		c.showOutcome(outcome, proposed.Plan)
	}
	return outcome, err
}

// editCode comes after the apply. Should the process die in between, the decision is safe in state, the code shows
// as stale, and absorbing again makes the edit. The other order would lose the guard against older copies of the code.
func editCode(ctx context.Context, c *console, proposed *proposal, outcome *model.Outcome) error {
	applied := unhindered(proposed.Plan)
	for _, stack := range outcome.Stacks {
		applied[stack.Name] = stack.Result == model.Succeeded
	}
	edit, err := proposed.edit.limitedTo(ctx, applied)
	if err != nil {
		return notEdited(err)
	}
	defer c.showGuidance(edit.manual)
	for _, file := range edit.files {
		if err := file.write(edit.code.root); err != nil {
			return notEdited(err)
		}
		c.showWritten(file.name)
	}
	return nil
}

func notEdited(cause error) error {
	return model.Problems{{
		Message: "the absorb is recorded, but the code still lacks it: " + cause.Error(),
		Advice:  "It now shows as stale drift. Absorb that to make the edit.",
	}}
}

func currentUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	// A container often runs as an id that has no name.
	return "uid " + strconv.Itoa(os.Getuid())
}
