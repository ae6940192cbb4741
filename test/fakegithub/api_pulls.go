package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

func onPull(c *call) error {
	if c.issue = c.repo.issue(int(c.number("number"))); c.issue == nil || c.issue.pull == nil {
		return errNotFound
	}
	return nil
}

func getPull(c *call) error { return c.ok(c.issue.pull.fullJSON()) }

func listPulls(c *call) error {
	pulls, err := inState(c, c.repo.pulls())
	if err != nil {
		return err
	}
	// GitHub ignores a head filter that does not name the owner.
	anyHead := !strings.Contains(c.QueryParam("head"), ":")
	pulls = filter(pulls, func(p *pull) bool {
		return c.wants("base", p.baseBranch) && (anyHead || c.wants("head", p.label()))
	})
	direction := "asc"
	if c.wants("sort", "created") {
		direction = "desc"
	}
	if pulls, err = sorted(c, pulls, direction); err != nil {
		return err
	}
	return c.ok(convert(page(c, pulls), (*pull).listedJSON))
}

func listPullsOfCommit(c *call) error {
	sha, err := c.commit(c.text("ref"))
	if err != nil {
		return err
	}
	onDefaultBranch := c.repo.git.isAncestor(sha, c.repo.branches[DefaultBranch])
	pulls := filter(c.repo.pulls(), func(p *pull) bool {
		has := slices.Contains(p.commits, sha) || slices.Contains(p.landed, sha)
		return has && (p.mergedBy != nil || p.isOpen() && !onDefaultBranch)
	})
	return c.ok(convert(page(c, pulls), (*pull).listedJSON))
}

func createPull(c *call) error {
	var request github.NewPullRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := checkWording("PullRequest", new(request.GetTitle()), request.Body); err != nil {
		return err
	}
	if c.repo.workflows.mayNotOpenPulls && c.token.actor.login == ActionsLogin {
		return refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	}
	p := &pull{headRepo: c.repo, headBranch: request.GetHead(), baseBranch: request.GetBase(), draft: request.GetDraft()}
	if owner, branch, qualified := strings.Cut(request.GetHead(), ":"); qualified {
		p.headRepo, p.headBranch = c.server.repository(owner+"/"+c.repo.Name), branch
	}
	if !c.token.sees(p.headRepo) {
		return invalid("PullRequest", "head", "invalid", "")
	}
	if err := c.repo.openPull(c.token.actor, p, request.GetTitle(), request.GetBody()); err != nil {
		return err
	}
	return c.created(p.freshJSON())
}

func editPull(c *call) error {
	var request struct{ Title, Body, State, Base *string }
	if err := c.decode(&request); err != nil {
		return err
	}
	p := c.issue.pull
	if err := c.editIssue("PullRequest", request.Title, request.Body, request.State); err != nil {
		return err
	}
	if err := p.retarget(c.token.actor, *cmp.Or(request.Base, &p.baseBranch)); err != nil {
		return err
	}
	return c.ok(p.fullJSON())
}
