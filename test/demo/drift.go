package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

var revertRobots = regexp.MustCompile("/robots`.*`(/revert \\w+)`")

const (
	quieter = "LOG_LEVEL=error"
	// reportOfMerge is how the bot's comment on an applied merge starts.
	reportOfMerge = "trueup: Applied"
)

func editByHand(d *demo) {
	d.say("Someone logs in to the server, quietens the log, and shuts out search engines by mistake:")
	for _, edit := range []struct{ name, old, new string }{
		{"server.env", "LOG_LEVEL=warn", quieter},
		{"public/robots.txt", "Allow", "Disallow"},
	} {
		edited := strings.Replace(launchedFiles[edit.name], edit.old, edit.new, 1)
		if err := os.WriteFile(filepath.Join(d.service.LocalRoot(d.repo), edit.name), []byte(edited), 0o600); err != nil {
			d.host.Fatalf("%w", err)
		}
		d.showDiff(edit.name, launchedFiles[edit.name], edited)
	}

	d.checkDrift()
	pulls := d.repo.Pulls()
	pull := pulls[len(pulls)-1]
	d.pull = pull.Number
	d.say("The drift check runs hourly; here it is asked for. It opens pull request #%d, %q:", pull.Number, pull.Title)
	d.showComment(pull.Body)
	d.expectMentions(pull.Body, "keeps 2 changes")
	d.say("Its diff is the edit that makes the code say what is live:")
	d.showProposedCode()
}

func revertOne(d *demo) {
	offer := revertRobots.FindStringSubmatch(d.repo.Pull(d.pull).Body)
	if offer == nil {
		d.host.Fatalf("the description offers no command to revert robots.txt")
		return
	}
	d.say("The reviewer wants the log level, but not the change to robots.txt, and comments `%s`.", offer[1])
	d.reviewer.Comment(d.pull, offer[1])
	d.service.Settle()
	d.say("trueup takes that edit out of the diff:")
	d.showProposedCode()
	d.say("The plan now does both:")
	d.expectSuccess(d.repo.Pull(d.pull).HeadSHA)
	d.showComment(d.service.WaitForComment(d.repo, d.pull, "1 to update").Body)
}

func mergeDrift(d *demo) {
	d.expectSuccess(d.reviewer.Merge(d.pull, fakegithub.Squash))
	d.say("The reviewer merges:")
	d.showComment(d.service.WaitForComment(d.repo, d.pull, reportOfMerge).Body)
	want := maps.Clone(launchedFiles)
	want["server.env"] = strings.Replace(want["server.env"], "LOG_LEVEL=warn", quieter, 1)
	d.expectDisk(want)
	d.service.RequireConverged(d.repo)
	d.say("robots.txt is back as it was, and the log level is in the code.")

	d.checkDrift()
	d.say("The next check finds nothing, as the status issue shows:")
	status := d.repo.Issues()[0].Body
	d.showComment(status)
	d.expectMentions(status, "✅ none")
}

func (d *demo) checkDrift() {
	d.service.CheckDrift()
	d.service.Settle()
}

func (d *demo) showProposedCode() {
	d.showDiff("main.pkl", launchedCode, d.repo.Files(d.repo.Pull(d.pull).HeadSHA)["main.pkl"])
}
