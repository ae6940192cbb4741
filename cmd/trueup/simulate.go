package main

import (
	"context"

	"github.com/spf13/cobra"
)

func newSimulateCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "simulate [FILE...]",
		Short: "Show what an apply would do, and change nothing",
		Long: `Compare the code with what exists, and show what an apply would do. Nothing is changed.

With no FILE, every forma in the working folder and below it is simulated.`,
		Example: `  trueup simulate
  trueup simulate --absorb all
  trueup simulate --mode patch hotfix.pkl
  trueup simulate --detailed-exitcode --output json > plan.json`,
	}
	p := newPlanner(s, command.Flags())
	p.preview = true
	detailed := command.Flags().Bool("detailed-exitcode", false, "exit with status 2 if there are changes or drift")

	return withConsole(command, func(ctx context.Context, c *console, files []string) error {
		defer p.close()
		if err := p.start(ctx, files); err != nil {
			return err
		}
		proposed, err := p.propose(ctx)
		if err != nil {
			return err
		}
		c.showPlan(proposed)
		c.showGuidance(proposed.edit.manual)
		if *detailed && len(proposed.Changes())+len(proposed.Drift()) > 0 {
			return exitChanges
		}
		return nil
	})
}
