package main

import (
	"maps"
	"strings"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// step is one numbered part of the demo. It starts from what the steps before it left.
type step struct {
	title string
	play  func(*demo)
}

// demo is what the steps share.
type demo struct {
	screen
	host *host

	repo             *fakegithub.Repository
	service          *rig.Service
	author, reviewer *fakegithub.Person
	// pull is the pull request in hand.
	pull int
}

// propose opens a pull request that gives main.pkl a new text, and returns the bot's comment on it.
func (d *demo) propose(branch, title, code string) string {
	head := d.author.Commit(branch, title, fakegithub.Files{"main.pkl": code})
	d.pull = d.author.OpenPull(branch, title)
	d.expectSuccess(head)
	return d.lastComment()
}

func (d *demo) lastComment() string {
	return d.service.WaitForComment(d.repo, d.pull, "").Body
}

func (d *demo) expectSuccess(commit string) {
	if check := d.service.WaitForCheck(d.repo, commit); check.Conclusion != "success" {
		d.host.Fatalf("the check ended as %s: %s\n%s", check.Conclusion, check.Title, check.Summary)
	}
}

func (d *demo) expectMentions(comment string, phrases ...string) {
	for _, phrase := range phrases {
		if !strings.Contains(comment, phrase) {
			d.host.Fatalf("the bot's comment does not say %q:\n%s", phrase, comment)
		}
	}
}

func (d *demo) expectDisk(want fakegithub.Files) {
	if got := d.service.Disk(d.repo); !maps.Equal(got, want) {
		d.host.Fatalf("the files on disk are\n%q\nand should be\n%q", got, want)
	}
}
