package fakegithub

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/google/go-github/v62/github"
)

const noCommit = "0000000000000000000000000000000000000000"

// event has the fields of every payload that the stand-in sends.
type event struct {
	Action      string              `json:"action,omitempty"`
	Changes     *github.EditChange  `json:"changes,omitempty"`
	Number      int                 `json:"number,omitempty"`
	PullRequest *github.PullRequest `json:"pull_request,omitempty"`
	Issue       *issueJSON          `json:"issue,omitempty"`
	Comment     *commentJSON        `json:"comment,omitempty"`
	CheckRun    *github.CheckRun    `json:"check_run,omitempty"`
	CheckSuite  *github.CheckSuite  `json:"check_suite,omitempty"`
	MergeGroup  *github.MergeGroup  `json:"merge_group,omitempty"`
	Before      string              `json:"before,omitempty"`
	After       string              `json:"after,omitempty"`
	*push
	Workflow string            `json:"workflow,omitempty"`
	Inputs   map[string]string `json:"inputs,omitempty"`

	Repository   *github.Repository   `json:"repository"`
	Sender       *github.User         `json:"sender"`
	Installation *github.Installation `json:"installation"`
}

type push struct {
	Ref        string               `json:"ref"`
	Created    bool                 `json:"created"`
	Deleted    bool                 `json:"deleted"`
	Forced     bool                 `json:"forced"`
	Commits    []*github.HeadCommit `json:"commits"`
	HeadCommit *github.HeadCommit   `json:"head_commit"`
	Pusher     github.CommitAuthor  `json:"pusher"`
}

// emit sends an event to the App if it is installed. As on GitHub, the App hears of its own actions too.
func (r *Repository) emit(who *account, name string, e event) {
	if r.installation == nil {
		return
	}
	e.Repository, e.Sender, e.Installation = r.json(), r.server.userJSON(who), &github.Installation{ID: &r.installation.id}
	body, err := json.Marshal(e)
	if err != nil {
		panic(err) // An event holds nothing that JSON cannot express.
	}
	r.server.Webhooks.publish(Delivery{ID: rand.Text(), Event: name, Action: e.Action, Body: body})
}

func (p *pull) emit(who *account, action string, changes *github.EditChange) {
	shown := p.freshJSON()
	if action == "closed" {
		// Counting takes a run of git, so other events go without.
		if changed, err := p.repo.git.run("diff", "--name-only", "-z", p.baseSHA+"..."+p.headSHA); err == nil {
			shown.ChangedFiles = new(len(splitAtNUL(changed)))
		}
	}
	p.repo.emit(who, "pull_request", event{Action: action, Changes: changes, Number: p.number, PullRequest: shown})
}

func (p *pull) emitSynchronize(who *account, before string) {
	p.repo.emit(who, "pull_request", event{Action: "synchronize", Number: p.number, PullRequest: p.freshJSON(), Before: before, After: p.headSHA})
}

func (c *comment) emit(who *account, action string, changes *github.EditChange) {
	c.issue.repo.emit(who, "issue_comment", event{Action: action, Changes: changes, Issue: new(c.issue.json()), Comment: new(c.json())})
}

func (run *checkRun) emit(who *account, action string) {
	run.repo.emit(who, "check_run", event{Action: action, CheckRun: run.json()})
}

// emitPush takes an empty before for a new branch and an empty after for a deleted one.
func (r *Repository) emitPush(who *account, branch, before, after string) error {
	if r.installation == nil {
		return nil
	}
	pushed := &push{
		Ref: branchRef(branch), Created: before == "", Deleted: after == "",
		Forced:  before != "" && after != "" && !r.git.isAncestor(before, after),
		Commits: []*github.HeadCommit{},
		Pusher:  github.CommitAuthor{Name: &who.login, Email: new(who.email())},
	}
	if after != "" {
		// The head is described even when the push brings no new commit.
		head, err := r.git.describe("--max-count=1", after)
		if err != nil {
			return err
		}
		pushed.HeadCommit = head[0]
		if pushed.Commits, err = r.git.describe("--reverse", cmp.Or(before, r.branches[DefaultBranch])+".."+after); err != nil {
			return err
		}
	}
	r.emit(who, "push", event{push: pushed, Before: cmp.Or(before, noCommit), After: cmp.Or(after, noCommit)})
	return nil
}

// describe returns the commits that git log selects, as a push event shows them.
func (g gitDir) describe(selection ...string) ([]*github.HeadCommit, error) {
	out, err := g.run(append([]string{"log", "-z", "--format=%H%n%T%n%an%n%ae%n%B"}, selection...)...)
	return convert(splitAtNUL(out), func(entry string) *github.HeadCommit {
		fields := strings.SplitN(entry, "\n", 5)
		return &github.HeadCommit{
			ID: &fields[0], TreeID: &fields[1], Message: new(strings.TrimSpace(fields[4])),
			Author: &github.CommitAuthor{Name: &fields[2], Email: &fields[3]},
		}
	}), err
}
