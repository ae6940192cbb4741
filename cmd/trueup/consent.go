package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// consent is what a person agreed to in advance, by flags.
type consent struct {
	yes      bool
	newState bool
}

var errDeclined = errors.New("the plan was not confirmed, so nothing was changed")

func (given *consent) registerYes(flags *pflag.FlagSet) {
	flags.BoolVarP(&given.yes, "yes", "y", false, "do not ask for confirmation")
}

// obtain returns nil once the plan's changes to the stacks are agreed to. It asks for whatever the flags leave open.
func (given *consent) obtain(ctx context.Context, c *console, plan *model.Plan, stacks []string) error {
	changes := changesIn(plan, stacks)
	askNewState := plan.NoStateAt != "" && !given.newState
	askChanges := len(changes) > 0 && !given.yes
	canAsk := !given.yes && c.err.terminal && term.IsTerminal(int(os.Stdin.Fd()))
	switch {
	case !askNewState && !askChanges:
		return nil
	case askNewState && !canAsk:
		return model.Problems{{
			Message: "no state was found at " + plan.NoStateAt + ", so nothing was changed",
			Advice:  "Check --state for a typo. If this is the first apply there, add --new-state.",
		}}
	case !canAsk:
		return model.Problems{{
			Message: "there is no terminal to confirm on, so nothing was changed",
			Advice:  "Add --yes to apply without asking.",
		}}
	}

	if c.format != textFormat || !c.out.terminal {
		c.err.plan(plan)
	}
	if askNewState {
		if err := ask(ctx, c.err, "Start new state at "+plan.NoStateAt+"?"); err != nil {
			return err
		}
	}
	if !askChanges {
		return nil
	}
	return ask(ctx, c.err, question(plan, stacks))
}

func question(plan *model.Plan, stacks []string) string {
	if plan.Blocked() {
		counts := templates.Counts(model.Count(changesIn(plan, stacks)))
		return "Apply only " + strings.Join(stacks, ", ") + " (" + counts + ")?"
	}
	return "Apply this plan?"
}

func ask(ctx context.Context, s *screen, question string) error {
	s.line()
	s.write(bold.of(question), plain.of(" [y/N] "))
	if err := s.flush(); err != nil {
		return err
	}
	// A read of the terminal cannot be cancelled. It is left behind only when the process is about to end.
	answers := make(chan string, 1)
	go func() {
		// A terminal hands over one line per read, so this buffer swallows nothing of the next answer.
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- line
	}()
	select {
	case <-ctx.Done():
		s.line()
		return ctx.Err()
	case line := <-answers:
		if !strings.HasSuffix(line, "\n") {
			s.line()
			return errDeclined
		}
		if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
			return errDeclined
		}
		return nil
	}
}
