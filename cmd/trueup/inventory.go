package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func newInventoryCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "inventory",
		Short: "List the managed resources",
		Long:  "List the managed resources as state records them. Neither the code nor a cloud is read.",
		Example: `  trueup inventory
  trueup inventory --stack network --output json | jq -r '.resources[].nativeId'`,
		Args: cobra.NoArgs,
	}
	w := newWorkspace(s, command.Flags())
	var stacks []string
	command.Flags().StringSliceVar(&stacks, "stack", nil, "list only the stack of this `name`; may be repeated")

	return withConsole(command, func(ctx context.Context, c *console, _ []string) error {
		defer w.close()
		if err := w.open(ctx); err != nil {
			return err
		}
		records, err := w.engine.Inventory(ctx, stackNames(stacks))
		if err != nil {
			return err
		}
		c.showInventory(records)
		return nil
	})
}

// stackNames tidies the values of --stack, which may have been typed as "a, b, a".
func stackNames(given []string) []string {
	names := mapped(given, strings.TrimSpace)
	slices.Sort(names)
	return slices.Compact(names)
}
