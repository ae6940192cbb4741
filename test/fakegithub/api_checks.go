package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/google/go-github/v62/github"
)

func onCheckRun(c *call) error {
	if c.checkRun = c.repo.checkRun(c.number("id")); c.checkRun == nil {
		return errNotFound
	}
	return nil
}

func getCheckRun(c *call) error { return c.ok(c.checkRun.json()) }

func listAnnotations(c *call) error {
	return c.ok(append([]Annotation{}, page(c, c.checkRun.Annotations)...))
}

func (c *call) checkRunRequest() (request checkRunRequest, err error) {
	if err := c.decode(&request); err != nil {
		return request, err
	}
	return request, request.check()
}

func createCheckRun(c *call) error {
	request, err := c.checkRunRequest()
	if err := cmp.Or(err, checkPresent("CheckRun", "name", request.Name)); err != nil {
		return err
	}
	sha, err := c.commit(request.HeadSHA)
	if err != nil {
		return err
	}
	if sha != request.HeadSHA {
		return invalid("CheckRun", "head_sha", "invalid", "")
	}
	run := &checkRun{CheckRun: CheckRun{ID: c.server.nextID(), HeadSHA: sha, Status: "queued"}, repo: c.repo, author: c.token.actor, startedAt: now()}
	run.update(request)
	c.repo.checkRuns = append(c.repo.checkRuns, run)
	run.emit(c.token.actor, "created")
	if run.Completed() {
		run.emit(c.token.actor, "completed")
	}
	return c.created(run.json())
}

func updateCheckRun(c *call) error {
	request, err := c.checkRunRequest()
	if err != nil {
		return err
	}
	if c.checkRun.author != c.token.actor {
		return refuse(http.StatusForbidden, "Invalid app_id - check run can only be modified by the GitHub App that created it")
	}
	c.checkRun.update(request)
	if request.Conclusion != nil {
		c.checkRun.emit(c.token.actor, "completed")
	}
	return c.ok(c.checkRun.json())
}

// listCheckRuns lists newest first, and by default only the newest run of each name.
func listCheckRuns(c *call) error {
	which := cmp.Or(c.QueryParam("filter"), "latest")
	sha, err := c.commit(c.text("ref"))
	if err := cmp.Or(err, checkOneOf("filter", which, "latest", "all")); err != nil {
		return err
	}
	runs := c.repo.checkRunsOn(sha)
	slices.Reverse(runs)
	seen := map[string]bool{}
	runs = filter(runs, func(run *checkRun) bool {
		superseded := seen[run.Name] && which == "latest"
		seen[run.Name] = true
		return !superseded && c.wants("check_name", run.Name) && c.wants("status", run.Status) &&
			c.wants("app_id", strconv.FormatInt(c.server.appOf(run.author).GetID(), 10))
	})
	return c.ok(github.ListCheckRunsResults{Total: new(len(runs)), CheckRuns: convert(page(c, runs), (*checkRun).json)})
}
