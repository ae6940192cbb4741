package main

import (
	"context"

	"github.com/spf13/cobra"
)

func newApplyCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "apply [FILE...]",
		Short: "Show the plan, ask, and apply it",
		Long: `Show the plan, ask, and apply it.

A reconcile makes each declared stack match its code, and deletes what the code no longer
has. Each change that was made by hand has to be absorbed into the code or reverted first:
a terminal is asked, and otherwise the stack is left alone and the exit status is 3.
A patch only creates and updates, and shows as drift afterwards.

With no FILE, every forma in the working folder and below it is applied.`,
		Example: `  trueup apply
  trueup apply --absorb all --revert 4f1c9a02be
  trueup apply --force network.pkl
  trueup apply --mode patch hotfix.pkl
  trueup apply --yes --output json --state s3://acme-state`,
	}
	p := newPlanner(s, command.Flags())
	var given consent
	given.registerYes(command.Flags())
	command.Flags().BoolVar(&given.newState, "new-state", false, "agree to start afresh where remote state is empty")
	command.Flags().BoolVar(&given.rewind, "rewind", false, "agree to apply a checkout that lacks the commit last applied")
	command.Flags().BoolVar(&given.afterRestore, "after-restore", false, "agree that what the plan creates was not made after the backup that state came from")

	return withConsole(command, func(ctx context.Context, c *console, files []string) error {
		defer p.close()
		if given.canAsk(c) {
			p.interview = &interview{screen: c.err, answered: map[string]bool{}}
		}
		if err := p.start(ctx, files); err != nil {
			return err
		}
		return carryOut(ctx, c, p.workspace, given, p.propose)
	})
}
