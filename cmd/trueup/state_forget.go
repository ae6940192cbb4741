package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

func newForgetCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "forget (SEL... | --stack NAME...)",
		Short: "Stop managing resources, and leave them as they are",
		Long: `Show the resources, ask, and take them out of state. No cloud is called.

SEL is an address, a unique label or "all". Code that still declares a forgotten resource
would create it again: take it out of the code, or set its "adopt" to the id that is shown.
This also drops a create whose outcome is unknown.`,
		Example: `  trueup state forget legacy-bucket
  trueup state forget --yes --stack network`,
	}
	w := newWorkspace(s, command.Flags())
	var stacks []string
	command.Flags().StringSliceVar(&stacks, "stack", nil, "`name` of a stack to forget whole; may be repeated")
	var given consent
	given.registerYes(command.Flags())

	return withConsole(command, func(ctx context.Context, c *console, selectors []string) error {
		defer w.close()
		switch {
		case len(stacks) == 0 && len(selectors) == 0:
			return errors.New(`say what to forget: addresses, labels, "all", or --stack NAME`)
		case len(stacks) > 0 && len(selectors) > 0:
			return errors.New("name what to forget by --stack (or TRUEUP_STACK) or one by one, not both")
		}
		if err := w.open(ctx); err != nil {
			return err
		}
		return untilNotOvertaken(ctx, c, w, func() error {
			plan, err := w.engine.PlanForget(ctx, stackNames(stacks), selectors)
			if err != nil {
				return err
			}
			return confirmAndForget(ctx, c, w.engine, given, plan)
		})
	})
}

func confirmAndForget(ctx context.Context, c *console, e *engine.Engine, given consent, plan *engine.Forgetting) error {
	c.report.Records = mapped(plan.Resources, reportRecord)
	c.report.Forgotten, c.report.Warnings = []model.Address{}, forgettingWarnings(plan.Resources)
	if c.format == textFormat {
		c.out.forgetting(plan.Resources, c.report.Warnings)
	}
	switch {
	case c.out.flush() != nil:
		return exitError
	case len(plan.Resources) == 0:
		return nil
	case given.yes:
	case !given.canAsk(c):
		return model.Problems{{Message: "there is no terminal to confirm on, so nothing was changed", Advice: "Add --yes to forget without asking."}}
	default:
		if c.format != textFormat || !c.out.terminal {
			c.err.forgetting(plan.Resources, c.report.Warnings)
		}
		if err := ask(ctx, c.err, "Forget "+counted(len(plan.Resources), "resource")+"?"); err != nil {
			return err
		}
	}
	if err := e.Forget(ctx, plan, model.Origin{Actor: currentUser()}); err != nil {
		return err
	}
	c.report.Forgotten = mapped(plan.Resources, func(r engine.Recorded) model.Address { return r.Address })
	if c.format == textFormat {
		c.out.line(green.of("Forgot ", counted(len(plan.Resources), "resource"), "."))
	}
	return nil
}

func forgettingWarnings(resources []engine.Recorded) (warnings []model.Warning) {
	for _, r := range resources {
		warn := func(message string) {
			warnings = append(warnings, model.Warning{Stack: r.Address.Stack, Address: r.Address, Message: message})
		}
		switch {
		case r.Intent != nil:
			warn(fmt.Sprintf("The create of %s may have made a resource. Look for it before you apply again.", moment(r.Intent.Started)))
		case model.IsGenerator(r.Address.Type):
			warn("It lives in state alone and cannot be adopted. Declaring it again makes a new value.")
		}
	}
	if len(resources) > 0 {
		warnings = append(warnings, model.Warning{
			Message: "Code that still declares a forgotten resource would create it again. Take it out of the code, or manage it again with adopt = \"ID\".",
		})
	}
	return warnings
}

func (s *screen) forgetting(resources []engine.Recorded, warnings []model.Warning) {
	if len(resources) == 0 {
		s.line(plain.of("There is nothing to forget."))
		return
	}
	s.line(bold.of("These stay as they are, and are no longer managed:"))
	s.line()
	rows := [][]string{{"ADDRESS", "TARGET", "ID"}}
	for _, r := range resources {
		rows = append(rows, []string{r.Address.String(), r.Newest().Target, cmp.Or(r.Newest().NativeID, "(unknown)")})
	}
	s.table(rows...)
	s.line()
	s.warnings(warnings)
}
