package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

func newSimulateCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "simulate [FILE...]",
		Short: "Show what an apply would do, and change nothing",
		Long: `Compare the code with what exists, and show what an apply would do. Nothing is changed.

With no FILE, every forma in the working folder and below it is simulated.`,
		Example: `  trueup simulate
  trueup simulate --mode patch hotfix.pkl
  trueup simulate --detailed-exitcode --output json > plan.json`,
	}
	w := newWorkspace(s, command.Flags())
	var request engine.Request
	registerRequest(command.Flags(), &request)
	detailed := command.Flags().Bool("detailed-exitcode", false, "exit with status 2 if there are changes or drift")

	return withConsole(command, func(ctx context.Context, c *console, files []string) error {
		defer w.close()
		var err error
		if request.Source, err = w.startEvaluating(ctx, files); err != nil {
			return err
		}
		if err := w.open(ctx); err != nil {
			return err
		}
		simulation, err := w.engine.Simulate(ctx, request)
		if err != nil {
			return err
		}
		c.showPlan(simulation.Plan)
		if *detailed && len(simulation.Changes())+len(simulation.Drift()) > 0 {
			return exitChanges
		}
		return nil
	})
}

func registerRequest(flags *pflag.FlagSet, request *engine.Request) {
	flags.Var(oneOf(&request.Mode, model.Reconcile, model.PatchMode), "mode",
		"match the code, or only add to what exists")
	flags.BoolVar(&request.Force, "force", false, "overwrite changes that were made by hand or by a patch")
}
