package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/bot/git"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

const (
	actionRepository = "trueup-iac/trueup"
	hostedRunner     = "ubuntu-latest"
)

// releaseVersion leaves out what `git describe`, snapshots and pseudo-versions add to a version.
var releaseVersion = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)\.?\d*)?)$`)

func newInitCommand(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Set a repository up: a first forma, the Pkl project and the GitHub workflows",
		Long: `Set a repository up: a first forma, the Pkl project and the GitHub workflows. No file is overwritten.

On a terminal it asks for what the flags leave open. Where the state or a role is not given, the workflows read it
from a variable of the repository. With --local-root the forma manages a file, not AWS.`,
		Example: `  trueup init
  trueup init --state 's3://acme-state/infra?region=eu-west-1' --region eu-west-1 \
    --read-role arn:aws:iam::111111111111:role/trueup-read --apply-role arn:aws:iam::111111111111:role/trueup-apply`,
		Args: cobra.NoArgs,
	}
	var scaffold templates.Scaffold
	var given consent
	flags := command.Flags()
	flags.StringVar(&scaffold.Region, "region", "", "the AWS `region` (default AWS_REGION, or us-east-1)")
	flags.StringVar(&scaffold.ReadRole, "read-role", "", "the `ARN` of the role that simulates pull requests")
	flags.StringVar(&scaffold.ApplyRole, "apply-role", "", "the `ARN` of the role that applies")
	flags.StringVar(&scaffold.Branch, "default-branch", "", "the `branch` that is applied (default origin's)")
	flags.StringVar(&scaffold.Runner, "runner", hostedRunner, "the `label` of the runners")
	flags.StringVar(&scaffold.Uses, "uses", actionRepository+"@"+ownRef(), "the action, as `owner/name@ref`")
	flags.BoolVarP(&given.yes, "yes", "y", false, "ask nothing")
	return withConsole(command, func(ctx context.Context, c *console, _ []string) error {
		scaffold.Keeper, scaffold.LocalRoot = s.keeper, s.localRoot
		// The command line's default is a folder that a runner loses after each job.
		if flags.Changed("state") {
			scaffold.State = s.state
		}
		checkout := git.Inspect(ctx, ".")
		if checkout.Subfolder != "" {
			return model.Problems{{
				Message: fmt.Sprintf("this is the folder %s of a repository, and GitHub finds workflows only at the top", checkout.Subfolder),
				Advice:  "Run `trueup init` there. Formae may then be moved to any folder.",
			}}
		}
		if err := settle(ctx, c, &scaffold, cmp.Or(checkout.DefaultBranch, "main"), given.canAsk(c)); err != nil {
			return err
		}
		return initialise(ctx, c, scaffold)
	})
}

// ownRef returns the ref of the action that is this very program: its release, or else its commit if that is known.
func ownRef() string {
	var module, commit string
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			}
		}
	}
	return refOf(commit, version, module)
}

func refOf(commit string, versions ...string) string {
	for _, named := range versions {
		if match := releaseVersion.FindStringSubmatch(named); match != nil {
			return "v" + match[1]
		}
	}
	return cmp.Or(commit, "main")
}

func initialise(ctx context.Context, c *console, scaffold templates.Scaffold) error {
	project, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer project.Close()
	next, err := scaffold.NextSteps()
	if err != nil {
		return err
	}
	files := &newFiles{project: project}
	err = files.scaffold(ctx, scaffold)
	c.showScaffolded(files, scaffold)
	if err == nil && c.format == textFormat {
		c.out.line()
		c.out.paragraph(plain.of(), "", next)
	}
	return err
}

func (c *console) showScaffolded(files *newFiles, scaffold templates.Scaffold) {
	notes := files.notes
	if strings.HasPrefix(scaffold.State, "gs:") || strings.HasPrefix(scaffold.State, "azblob:") {
		notes = append(notes, "The workflows sign in to AWS only. Add a step to each that signs in to the state's cloud.")
	}
	c.report.Written, c.report.Kept = append([]string{}, files.written...), append([]string{}, files.kept...)
	c.report.Warnings = mapped(notes, func(note string) model.Warning { return model.Warning{Message: note} })
	if c.format != textFormat {
		return
	}
	for _, file := range files.written {
		c.out.line(green.of("Wrote "), plain.of(file))
	}
	for _, file := range files.kept {
		c.out.line(yellow.of("Kept  "), plain.of(file))
	}
	for _, note := range notes {
		c.out.paragraph(alert.of("Warning: "), "  ", note)
	}
}
