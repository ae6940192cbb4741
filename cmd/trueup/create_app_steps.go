package main

import (
	"fmt"
	"net"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/bot/register"
)

func showInvitation(s *screen, address string, listening net.Addr) {
	showStep(s, "Open this in a browser that is signed in to GitHub:", address)
	showStep(s, "If the browser is on another machine, first run this there:",
		fmt.Sprintf("ssh -N -L %[1]s:%[1]s THIS-MACHINE", listening))
	s.notice("Waiting for GitHub. Ctrl-C stops.")
}

func (a *appCreation) showNextSteps(s *screen, app *github.CreatedApp, folder register.Folder) {
	saved := []string{folder.KeyFile()}
	if app.WebhookSecret != "" {
		saved = append(saved, folder.SecretFile())
	}
	showStep(s, fmt.Sprintf("Created the App %s, with the id %d. GitHub will not give these again:", app.Name, app.ID), saved...)
	showStep(s, "Install it on your repositories:", app.InstallURL)
	key := shellWord(folder.KeyFile())
	if a.webhookURL == "" {
		showStep(s, "Then run this in each repository, and pass the two values to the Action as app-id and app-key:",
			fmt.Sprintf("gh variable set TRUEUP_APP_ID --body %d", app.ID), "gh secret set TRUEUP_APP_KEY < "+key)
		return
	}
	if app.WebhookSecret == "" {
		showStep(s, "GitHub gave no webhook secret. Set one on the App's settings page, and save it as:", folder.SecretFile())
	}
	serve := fmt.Sprintf("  trueup serve --app-id %d --app-key-file %s", app.ID, key)
	if a.githubURL != github.DefaultURL {
		serve += " --github-url " + shellWord(a.githubURL)
	}
	showStep(s, "Then start the service, with your own REPOSITORY and STATE_URL:",
		fmt.Sprintf(`%s="$(cat %s)" \`, webhookSecretVariable, shellWord(folder.SecretFile())),
		serve+` \`,
		"  --repository "+shellWord(app.Owner+"/REPOSITORY")+" --state STATE_URL")
}

// showStep prints an instruction, and under it the lines to copy.
func showStep(s *screen, instruction string, lines ...string) {
	s.line(bold.of(instruction))
	for _, line := range lines {
		s.line(plain.of("  ", line))
	}
	s.line()
}
