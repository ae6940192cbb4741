package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

func newImportCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Restore a backup into empty state",
		Long: `Restore a backup into the folder or bucket at --state, which must hold no other state.

All of FILE is checked before anything is written. If the import is stopped, run it again.

Secrets move to --keeper. The backup is opened with --old-keeper, or else FILE.key, or else --keeper.

What was created after the backup is missing from it. Unless --up-to-date is given, each
stack's next creates therefore need a confirmation of their own.`,
		Example: `  trueup state import backup.tgz --state s3://acme-state/restored
  trueup state import backup.tgz --up-to-date --state s3://acme-state --keeper awskms://alias/trueup
  trueup state import backup.tgz --up-to-date --state s3://acme-state/2 --old-keeper "$OLD" --keeper "$NEW"`,
		Args: cobra.ExactArgs(1),
	}
	w := newWorkspace(s, command.Flags())
	var options state.ImportOptions
	command.Flags().StringVar(&options.OldKeeper, "old-keeper", "", "`URL` of the keeper that the backup was made under")
	command.Flags().BoolVar(&options.UpToDate, "up-to-date", false, "promise that nothing was applied after the backup was taken")

	return withConsole(command, func(ctx context.Context, c *console, args []string) error {
		defer w.close()
		backup, err := importFile(ctx, w, args[0], options)
		if errors.Is(err, state.ErrOldKeeper) {
			return model.Problems{{
				Message: err.Error(),
				Advice:  "Give its URL as --old-keeper. For a backup of local state, put " + args[0] + keyFileSuffix + " back.",
			}}
		} else if err != nil {
			return err
		}
		c.report.Backup = reportBackup(backup, args[0], "")
		if !options.UpToDate {
			c.report.Warnings = []model.Warning{{Message: "This is the state of " + moment(backup.Taken) + ". " +
				"What was changed or deleted since shows as drift. What was created since is not managed, and shows as a create if the code declares it: " +
				"set `adopt` to its id. Run `trueup simulate` next."}}
		}
		if c.format == textFormat {
			c.out.warnings(c.report.Warnings)
			c.out.line(green.of("Imported ", contentsOf(backup), " into ", w.store.URL()))
		}
		return nil
	})
}

func importFile(ctx context.Context, w *workspace, name string, options state.ImportOptions) (*state.Backup, error) {
	if info, err := os.Stat(name); name == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file: a backup is read twice, so save it to one first", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if options.OldKeeper == "" {
		key, err := os.ReadFile(name + keyFileSuffix)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		options.OldKeeper = strings.TrimSpace(strings.TrimPrefix(string(key), "\uFEFF"))
		// A file that came with a backup must not choose whom trueup calls with the cloud's credentials.
		if err == nil && !strings.HasPrefix(options.OldKeeper, "base64key://") {
			return nil, fmt.Errorf("%s%s does not hold a base64key URL, as an export writes it", name, keyFileSuffix)
		}
	}
	if err := w.open(ctx); err != nil {
		return nil, err
	}
	return w.store.Import(ctx, file, options)
}

// obtainAfterRestore asks about the creates that may repeat what was made after a backup. --yes does not answer that.
func (given *consent) obtainAfterRestore(ctx context.Context, c *console, plan *proposal) error {
	free := unhindered(plan.Plan)
	switch {
	case given.afterRestore || !slices.ContainsFunc(plan.simulation.Doubted, func(address model.Address) bool { return free[address.Stack] }):
		return nil
	case given.canAsk(c):
		return ask(ctx, c.err, "State was restored from a backup. Are you sure that nothing which this plan creates exists already?")
	}
	return model.Problems{{
		Message: "state was restored from a backup, and what the plan creates may exist already, so nothing was changed",
		Advice:  "Set `adopt` on each resource that exists. If the others do not, add --after-restore.",
	}}
}
