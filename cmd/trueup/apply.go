package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/engine"
)

func newApplyCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "apply [FILE...]",
		Short: "Show the plan, ask, and apply it",
		Long: `Show the plan, ask, and apply it.

A reconcile makes each declared stack match its code, and deletes what the code no longer
has. It leaves a stack alone that was changed by hand, and then exits with status 3.
A patch only creates and updates, and shows as drift afterwards.

With no FILE, every forma in the working folder and below it is applied.`,
		Example: `  trueup apply
  trueup apply --force network.pkl
  trueup apply --mode patch hotfix.pkl
  trueup apply --yes --output json --state s3://acme-state`,
	}
	w := newWorkspace(s, command.Flags())
	var request engine.Request
	registerRequest(command.Flags(), &request)
	var given consent
	given.registerYes(command.Flags())
	command.Flags().BoolVar(&given.newState, "new-state", false, "agree to start afresh where remote state is empty")

	return withConsole(command, func(ctx context.Context, c *console, files []string) error {
		defer w.close()
		var err error
		if request.Source, err = w.startEvaluating(ctx, files); err != nil {
			return err
		}
		if err := w.open(ctx); err != nil {
			return err
		}
		return carryOut(ctx, c, w, given, func() (*engine.Simulation, error) { return w.engine.Simulate(ctx, request) })
	})
}
