package main

import (
	"context"

	"github.com/spf13/cobra"
)

func newDriftCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "drift",
		Short: "List what was changed by hand or by a patch",
		Long: `Compare the recorded stacks with what exists, and list what was changed by hand or by a patch.
The code is not read, and nothing is changed.`,
		Example: `  trueup drift
  trueup drift --stack network --detailed-exitcode --output json`,
		Args: cobra.NoArgs,
	}
	w := newWorkspace(s, command.Flags())
	var stacks []string
	command.Flags().StringSliceVar(&stacks, "stack", nil, "check only the stack of this `name`; may be repeated")
	detailed := command.Flags().Bool("detailed-exitcode", false, "exit with status 2 if there is drift")

	return withConsole(command, func(ctx context.Context, c *console, _ []string) error {
		defer w.close()
		if err := w.open(ctx); err != nil {
			return err
		}
		found, err := w.engine.Drift(ctx, stackNames(stacks))
		if err != nil {
			return err
		}
		c.showSurvey(found)
		if *detailed && len(found.Drift()) > 0 {
			return exitChanges
		}
		return nil
	})
}
