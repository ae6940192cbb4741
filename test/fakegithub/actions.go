package fakegithub

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/labstack/echo/v4"
)

// The identity that every workflow's GITHUB_TOKEN has.
const (
	ActionsAppID int64 = 15368
	ActionsLogin       = "github-actions[bot]"
)

const workflowsFolder = ".github/workflows/"

// workflows holds a repository's settings for Actions.
type workflows struct {
	// assumed names those that count as being on the default branch.
	assumed         []string
	mayNotOpenPulls bool
}

// JobToken returns a GITHUB_TOKEN. The permissions are written as in a workflow, such as "pull-requests": "write".
// What it does is announced with [ActionsLogin] as the sender, and GitHub starts no workflow for that, except for a
// workflow_dispatch.
func (r *Repository) JobToken(permissions map[string]string) string {
	r.server.host.Helper()
	defer r.server.lock()()
	issued := &token{
		actor: r.server.account(ActionsLogin, "Bot"), installation: r.installation, repositories: []*Repository{r},
		grants: grants{metadata: read}, expiresAt: now().Add(6 * time.Hour),
	}
	for name, given := range permissions {
		r.server.expect(slices.Contains([]level{read, write, "none"}, level(given)), "%s: %q is no permission", name, given)
		issued.grants[scope(strings.ReplaceAll(name, "-", "_"))] = level(given)
	}
	secret := "ghs_" + rand.Text()
	r.server.tokens[secret] = issued
	return secret
}

// AssumeWorkflow lets a workflow be dispatched although the repository has no such file.
func (r *Repository) AssumeWorkflow(file string) {
	defer r.server.lock()()
	r.workflows.assumed = append(r.workflows.assumed, file)
}

// AllowActionsToOpenPulls is the setting "Allow GitHub Actions to create and approve pull requests". It starts on.
func (r *Repository) AllowActionsToOpenPulls(allowed bool) {
	defer r.server.lock()()
	r.workflows.mayNotOpenPulls = !allowed
}

// appOf returns the App whose bot an account is, or nil.
func (s *Server) appOf(author *account) *github.App {
	switch author.login {
	case BotLogin:
		return s.appJSON()
	case ActionsLogin:
		return &github.App{ID: new(ActionsAppID), Slug: new("github-actions"), Name: new("GitHub Actions")}
	}
	return nil
}

func (s *Server) routeActions(root *echo.Echo, api *echo.Group) {
	root.POST("/api/graphql", s.endpoint(asInstallation, getViewer))
	api.POST("/repos/:owner/:repo/actions/workflows/:file/dispatches",
		s.endpoint(asInstallation, inRepository(actions), dispatchWorkflow))
}

// getViewer answers the one GraphQL query that the stand-in knows.
func getViewer(c *call) error {
	var request struct{ Query string }
	if err := c.decode(&request); err != nil {
		return err
	}
	if strings.Join(strings.Fields(request.Query), "") != "{viewer{login}}" {
		return c.ok(echo.Map{"errors": []echo.Map{{"message": "The stand-in does not know this query"}}})
	}
	return c.ok(echo.Map{"data": echo.Map{"viewer": echo.Map{"login": c.token.actor.login}}})
}

func dispatchWorkflow(c *call) error {
	var request struct {
		Ref    string
		Inputs map[string]string
	}
	if err := c.decode(&request); err != nil {
		return err
	}
	file := c.text("file")
	if !slices.Contains(c.repo.workflows.assumed, file) {
		files, err := c.repo.git.files(c.repo.branches[DefaultBranch])
		if err != nil {
			return err
		}
		if files[workflowsFolder+file] == "" {
			return errNotFound
		}
	}
	if c.repo.branches[request.Ref] == "" {
		return unprocessable("No ref found for: %s", request.Ref)
	}
	c.repo.emit(c.token.actor, "workflow_dispatch",
		event{Workflow: workflowsFolder + file, Inputs: request.Inputs, push: &push{Ref: branchRef(request.Ref)}})
	return c.NoContent(http.StatusNoContent)
}
