package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/engine"
)

func newHistoryCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "history [SEL...]",
		Short: "List who changed what, and when",
		Long: `List past runs, newest first: when, by whom, from which commit and pull requests, and how each ended.

With SEL, list only the runs that touched those resources, under any of their names, with the
values before and after. SEL is an address, a unique label, a drift id or "all". It may name a
resource that is gone. Secrets never show, and no keeper is needed.`,
		Example: `  trueup history
  trueup history --stack network --limit 5
  trueup history network/AWS::EC2::VPC/main
  trueup history --output json | jq -r '.runs[] | select(.result != "succeeded") | .id'`,
	}
	w := newWorkspace(s, command.Flags())
	var request engine.HistoryRequest
	command.Flags().StringSliceVar(&request.Stacks, "stack", nil, "list only the stack of this `name`; may be repeated")
	command.Flags().IntVar(&request.Limit, "limit", 20, "list at most this `number` of runs")

	return withConsole(command, func(ctx context.Context, c *console, selectors []string) error {
		defer w.close()
		if request.Limit < 1 {
			return errors.New("--limit (or TRUEUP_LIMIT) must be 1 or more")
		}
		if err := w.open(ctx); err != nil {
			return err
		}
		request.Stacks, request.Selectors = stackNames(request.Stacks), selectors
		runs, err := w.engine.History(ctx, request)
		if err != nil {
			return err
		}
		c.report.Runs = mapped(runs, reportRun)
		switch {
		case c.format != textFormat:
		case len(runs) == 0:
			c.out.line(plain.of("No runs are recorded at ", w.store.URL()))
		case len(selectors) == 0:
			c.out.runTable(runs)
		default:
			for _, run := range runs {
				c.out.pastRun(run)
			}
		}
		if len(runs) == request.Limit && c.format == textFormat && !command.Flags().Changed("limit") {
			c.out.line(faint.of("These are the newest ", counted(len(runs), "run"), ". --limit lists more."))
		}
		return nil
	})
}
