package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

func newExportCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write a backup of the whole state",
		Long: `Write a backup of the whole state, history included, to a new FILE or to standard output.

It is safe while applies run, and needs no keeper. Secrets stay sealed. Local state's own key
is kept out of the backup and goes to FILE.key: keep the two apart, and lose neither.`,
		Example: `  trueup state export backup.tgz
  trueup state export --state s3://acme-state | aws s3 cp - s3://acme-backups/state.tgz`,
		Args: cobra.MaximumNArgs(1),
	}
	w := newWorkspace(s, command.Flags())

	return withConsole(command, func(ctx context.Context, c *console, args []string) error {
		defer w.close()
		if err := w.open(ctx); err != nil {
			return err
		}
		if len(args) == 0 || args[0] == "-" {
			return exportToOutput(ctx, c, w.store)
		}
		return exportToFile(ctx, c, w.store, args[0])
	})
}

func exportToOutput(ctx context.Context, c *console, store *state.Store) error {
	if c.out.terminal || c.format != textFormat {
		return errors.New("a backup cannot go to a terminal, or into JSON: name a FILE")
	}
	backup, err := store.Export(ctx, c.out.writer, nil)
	if errors.Is(err, state.ErrOwnKey) {
		return model.Problems{{Message: err.Error(), Advice: "Name a FILE. The key then goes to FILE" + keyFileSuffix + "."}}
	} else if err == nil && c.out.flush() == nil {
		c.err.line(green.of("Exported ", contentsOf(backup), "."))
	}
	return err
}

func exportToFile(ctx context.Context, c *console, store *state.Store, name string) error {
	var backup *state.Backup
	var keyFile string
	err := writeNew(name, func(file io.Writer) (err error) {
		backup, err = store.Export(ctx, file, func(keeper string) error {
			keyFile = name + keyFileSuffix
			// An export that was killed may have got this far.
			if present, err := os.ReadFile(keyFile); err == nil && string(present) == keeper+"\n" {
				return nil
			}
			return writeNew(keyFile, func(file io.Writer) error {
				_, err := fmt.Fprintln(file, keeper)
				return err
			})
		})
		return err
	})
	if err != nil {
		return err
	}
	c.report.Backup = reportBackup(backup, name, keyFile)
	if keyFile != "" {
		c.report.Warnings = []model.Warning{{Message: keyFile + " opens the backup's secrets. Keep it apart from the backup and out of git. An import needs it."}}
	}
	if c.format == textFormat {
		c.out.warnings(c.report.Warnings)
		c.out.line(green.of("Exported ", contentsOf(backup), " to ", name))
	}
	return nil
}

// writeNew makes a private file, which gets its name only once it is whole, and only if no other has that name.
func writeNew(name string, write func(io.Writer) error) error {
	taken := fmt.Errorf("%s exists, and an export overwrites nothing: choose another name", name)
	if _, err := os.Lstat(name); err == nil {
		return taken
	}
	draft, err := os.CreateTemp(filepath.Dir(name), ".partial-")
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }()
	buffered := bufio.NewWriter(draft)
	if err := write(buffered); err != nil {
		return err
	}
	if err = errors.Join(buffered.Flush(), draft.Sync()); err == nil {
		err = os.Link(draft.Name(), name)
	}
	if errors.Is(err, fs.ErrExist) {
		return taken
	} else if err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	folder, err := os.Open(filepath.Dir(name))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
