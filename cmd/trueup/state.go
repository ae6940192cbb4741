package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/state"
)

// keyFileSuffix names the file, beside a backup, that holds local state's own key as a keeper's URL.
const keyFileSuffix = ".key"

func newStateCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "state",
		Short: "Back state up, restore it, or take resources out of it",
		Example: `  trueup state export backup.tgz
  trueup state import backup.tgz --state s3://acme-state
  trueup state forget legacy-bucket`,
		// Without these a mistyped command would print the help and succeed.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newExportCommand(s), newImportCommand(s), newForgetCommand(s))
	return command
}

func reportBackup(backup *state.Backup, file, keyFile string) *backupReport {
	return &backupReport{file, keyFile, backup.Taken, backup.Repository, backup.Stacks, backup.Notes, backup.Secrets}
}

func contentsOf(backup *state.Backup) string {
	return fmt.Sprintf("%s and %s", counted(len(backup.Stacks), "stack"), counted(backup.Notes, "note"))
}
