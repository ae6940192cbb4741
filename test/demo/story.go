package main

import (
	_ "embed"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

var story = []step{
	{"Start trueup", start},
	{"Set up a small website", setUp},
	{"Open a pull request", proposeLaunch},
	{"Merge it", mergeLaunch},
	{"Change the server by hand", editByHand},
	{"Keep one change and revert the other", revertOne},
	{"Merge the drift pull request", mergeDrift},
}

// The two versions of the project, and the files that each should leave on disk.
var (
	//go:embed testdata/first.pkl
	firstCode  string
	firstFiles = fakegithub.Files{
		"htdocs/index.html": "<h1>Welcome</h1>\n",
		"htdocs/robots.txt": "User-agent: *\nAllow: /\n",
		"maintenance.txt":   "We are moving to a new server.\n",
		"server.env":        "DOCUMENT_ROOT=htdocs\nLOG_LEVEL=debug\nPORT=8080\n",
	}

	//go:embed testdata/launched.pkl
	launchedCode  string
	launchedFiles = fakegithub.Files{
		"public/index.html": "<h1>Welcome</h1>\n",
		"public/robots.txt": "User-agent: *\nAllow: /\n",
		"server.env":        "DOCUMENT_ROOT=public\nLOG_LEVEL=warn\nPORT=8080\n",
	}
)

func start(d *demo) {
	github := fakegithub.Start(d.host)
	d.repo = github.CreateRepository("example/infrastructure", fakegithub.Files{"README.md": "# Infrastructure\n"})
	d.author = d.repo.AddUser("author", fakegithub.Write)
	d.reviewer = d.repo.AddUser("reviewer", fakegithub.Write)
	d.service = rig.StartService(d.host, github, d.repo)

	d.say("The real `trueup serve` listens on %s.", d.service.URL)
	d.say("A stand-in GitHub on %s hosts %s.", github.URL, d.repo.FullName)
	d.say("The infrastructure is real files in a temporary folder, which is removed at the end.")
}

func setUp(d *demo) {
	d.expectMentions(d.propose("website", "Declare the website", firstCode), "5 to create")
	d.say("Pull request #%d declares a directory and four files in main.pkl.", d.pull)

	d.expectSuccess(d.reviewer.Merge(d.pull, fakegithub.Squash))
	d.expectDisk(firstFiles)
	d.service.RequireConverged(d.repo)
	d.say("It is merged, and trueup creates them:")
	d.showChangedFiles(nil, d.service.Disk(d.repo))
}

func proposeLaunch(d *demo) {
	d.say("The author renames the site's directory, drops the maintenance notice and turns off debug logging:")
	d.showDiff("main.pkl", firstCode, launchedCode)

	comment := d.propose("launch", "Launch the website", launchedCode)
	d.say("trueup simulates pull request #%d and comments:", d.pull)
	d.showComment(comment)
	d.expectMentions(comment, "1 to delete", "3 to replace", "1 to update", "2 dependents", "```mermaid")

	d.expectDisk(firstFiles)
	d.say("Nothing on disk has changed yet.")
}

func mergeLaunch(d *demo) {
	before := d.service.Disk(d.repo)
	d.expectSuccess(d.reviewer.Merge(d.pull, fakegithub.Squash))
	d.say("The reviewer merges. The plan is still the one that was reviewed, so trueup applies it and reports:")
	report := d.lastComment()
	d.showComment(report)
	d.expectMentions(report, "Applied", "1 deleted", "3 replaced", "1 updated")

	d.say("On disk:")
	after := d.service.Disk(d.repo)
	d.showChangedFiles(before, after)
	d.showDiff("server.env", before["server.env"], after["server.env"])
	d.expectDisk(launchedFiles)
	d.service.RequireConverged(d.repo)
	d.say("The files are what the code declares: a second simulation finds nothing to do.")
}
