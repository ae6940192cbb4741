package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
)

func newShowCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "show SEL...",
		Short: "Show a resource as it is recorded, or a past run",
		Long: `Show what state holds of a resource, or the changes and failures of a past run.

SEL is an address, a unique label, a drift id, "all", or a run as "trueup history" names it.
Secrets never show, and no keeper is needed. A cloud is read only to look up a drift id.`,
		Example: `  trueup show main
  trueup show network/AWS::EC2::VPC/main --output json | jq -r '.records[0].nativeId'
  trueup show network@42`,
	}
	w := newWorkspace(s, command.Flags())

	return withConsole(command, func(ctx context.Context, c *console, selectors []string) error {
		defer w.close()
		if len(selectors) == 0 {
			return errors.New(`say what to show: an address, a label, "all", or a run such as network@42`)
		}
		if err := w.open(ctx); err != nil {
			return err
		}
		runs, resources, err := w.engine.Show(ctx, selectors)
		if err != nil {
			return err
		}
		c.report.Runs, c.report.Records = mapped(runs, reportRun), mapped(resources, reportRecord)
		if c.format != textFormat {
			return nil
		}
		for _, run := range runs {
			c.out.pastRun(run)
		}
		for _, resource := range resources {
			c.out.record(resource)
		}
		if len(runs)+len(resources) == 0 {
			c.out.inventory(nil)
		}
		return nil
	})
}
