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
)

// consent is what a person agreed to in advance, by flags.
type consent struct {
	yes      bool
	newState bool
	rewind   bool
	// afterRestore agrees to creates that restored state cannot vouch for.
	afterRestore bool
}

var errDeclined = errors.New("the plan was not confirmed, so nothing was changed")

func (given *consent) registerYes(flags *pflag.FlagSet) {
	flags.BoolVarP(&given.yes, "yes", "y", false, "do not ask for confirmation")
}

func (given *consent) canAsk(c *console) bool {
	return !given.yes && c.err.terminal && term.IsTerminal(int(os.Stdin.Fd()))
}

// obtain returns nil once the proposal is agreed to. It asks for whatever the flags leave open.
func (given *consent) obtain(ctx context.Context, c *console, plan *proposal) error {
	askNewState := plan.NoStateAt != "" && !given.newState
	askChanges := !plan.tally().empty() && !given.yes
	rewound := strings.Join(plan.rewound(), ", ")
	askRewind := rewound != "" && !given.rewind
	canAsk := given.canAsk(c)
	switch {
	case !askNewState && !askRewind && !askChanges:
		return nil
	case askRewind && !canAsk:
		return model.Problems{{
			Message: "this checkout lacks the commit last applied to " + rewound + ", so nothing was changed",
			Advice:  "Pull that commit, or fetch the history of a shallow clone. To apply this code all the same, add --rewind.",
		}}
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
		c.err.plan(plan, c.apply)
	}
	if askNewState {
		if err := ask(ctx, c.err, "Start new state at "+plan.NoStateAt+"?"); err != nil {
			return err
		}
	}
	if askRewind {
		if err := ask(ctx, c.err, "This checkout lacks the commit last applied to "+rewound+". Go on all the same?"); err != nil {
			return err
		}
	}
	if !askChanges {
		return nil
	}
	return ask(ctx, c.err, question(plan))
}

func question(plan *proposal) string {
	if plan.Blocked() {
		free := unhindered(plan.Plan)
		return "Apply only " + stacksWhere(plan.Plan, func(stack *model.StackPlan) bool {
			return free[stack.Name] && (stack.Pending || len(stack.Drift) > 0)
		}) + " (" + plan.tally().String() + ")?"
	}
	return "Apply this plan?"
}

func ask(ctx context.Context, s *screen, question string) error {
	s.line()
	s.write(bold.of(question), plain.of(" [y/N] "))
	answer, err := readAnswer(ctx, s)
	if err == nil && answer != "y" && answer != "yes" {
		return errDeclined
	}
	return err
}

// readAnswer is readLine in lower case.
func readAnswer(ctx context.Context, s *screen) (string, error) {
	line, err := readLine(ctx, s)
	return strings.ToLower(line), err
}

// readLine returns the next line that is typed, trimmed. The end of input declines.
func readLine(ctx context.Context, s *screen) (string, error) {
	if err := s.flush(); err != nil {
		return "", err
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
		return "", ctx.Err()
	case line := <-answers:
		if !strings.HasSuffix(line, "\n") {
			s.line()
			return "", errDeclined
		}
		return strings.TrimSpace(line), nil
	}
}
