package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/bot/register"
)

var organizationName = regexp.MustCompile(`^[\w-]+$`)

// appCreation holds the flags of create-app.
type appCreation struct {
	githubURL, organization, webhookURL string
	saveIn, code                        string
	pagePort                            uint16
}

func newCreateAppCommand() *cobra.Command {
	a := &appCreation{}
	command := &cobra.Command{
		Use:   "create-app",
		Short: "Create the GitHub App in a browser, and save its key",
		Long: `Create the GitHub App in a browser, and save its key and webhook secret.

With --webhook-url the App is for "trueup serve". Without it, it has no webhook and is for the Action.
Only the App's owner can install it, so give --org for an organisation's repositories.`,
		Example: `  trueup create-app --org acme --webhook-url https://trueup.example.com/webhook
  trueup create-app --org acme`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.run(command.Context(), newConsole(textFormat))
		},
	}
	flags := command.Flags()
	flags.StringVar(&a.organization, "org", "", "the `organisation` that is to own the App, in place of your account")
	flags.StringVar(&a.webhookURL, "webhook-url", "", "the `URL` at which GitHub will reach the service")
	flags.StringVar(&a.githubURL, "github-url", github.DefaultURL, "the `URL` of GitHub Enterprise, or of its API")
	flags.StringVar(&a.saveIn, "save-in", "trueup-app", "the `folder` for the key and the webhook secret")
	flags.Uint16Var(&a.pagePort, "page-port", 0, "the `port` of the page on 127.0.0.1 (default: any free one)")
	flags.StringVar(&a.code, "code", "", "finish with the `code` in the browser's address, if it could not get back to the page")
	return command
}

func (a *appCreation) run(ctx context.Context, c *console) error {
	faults := errors.Join(a.checkOrganization(), a.checkWebhookURL())
	registrar, err := github.NewRegistrar(a.githubURL, a.organization, a.webhookURL)
	if err = errors.Join(faults, err); err != nil {
		return err
	}
	// The commands that are printed at the end must work from any folder.
	folder, err := filepath.Abs(a.saveIn)
	if err != nil {
		return err
	}
	flow, err := register.Prepare(registrar, register.Folder(folder))
	if err != nil {
		return fmt.Errorf("the App's key could not be saved, so choose another --save-in: %w", err)
	}
	var app *github.CreatedApp
	if a.code != "" {
		app, err = flow.Resume(ctx, strings.TrimSpace(a.code))
	} else {
		app, err = a.await(ctx, flow, c.err)
	}
	if err != nil {
		return err
	}
	a.showNextSteps(c.out, app, register.Folder(folder))
	return c.out.flush()
}

func (a *appCreation) await(ctx context.Context, flow *register.Flow, progress *screen) (*github.CreatedApp, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", a.pagePort))
	if err != nil {
		return nil, fmt.Errorf("opening the page, so choose another --page-port: %w", err)
	}
	showInvitation(progress, flow.StartURL(listener), listener.Addr())
	app, err := flow.Serve(ctx, listener, func(err error) {
		progress.problems(problemsOf(err))
		progress.notice("Still waiting. Reload the page to try again.")
	})
	if err != nil && errors.Is(err, context.Cause(ctx)) {
		err = fmt.Errorf("%w. If GitHub has created the App, finish within an hour with --code", errInterrupted)
	}
	return app, err
}

func (a *appCreation) checkOrganization() error {
	a.organization = strings.TrimPrefix(strings.TrimSpace(a.organization), "@")
	if a.organization != "" && !organizationName.MatchString(a.organization) {
		return fmt.Errorf("--org %q must be an organisation's name alone, as in its address on GitHub", a.organization)
	}
	return nil
}

// checkWebhookURL gives a bare host the service's path. Any other path may be a proxy's, and stays.
func (a *appCreation) checkWebhookURL() error {
	if a.webhookURL == "" {
		return nil
	}
	hook, err := url.Parse(strings.TrimSpace(a.webhookURL))
	if err != nil || hook.Hostname() == "" || hook.User != nil || hook.Scheme != "https" && hook.Scheme != "http" {
		return errors.New("--webhook-url must look like https://HOST/webhook")
	}
	if hook.Path = strings.TrimRight(hook.Path, "/"); hook.Path == "" {
		hook.Path = "/webhook"
	}
	a.webhookURL = hook.String()
	return nil
}
