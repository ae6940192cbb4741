package fakegithub

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"
)

func (s *Server) routes() http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = answerError
	e.GET("/:owner/:repo/info/refs", s.serveGit)
	e.POST("/:owner/:repo/git-upload-pack", s.serveGit)
	e.POST("/:owner/:repo/git-receive-pack", s.serveGit)

	api := e.Group(apiPrefix)
	api.GET("/app", s.endpoint(asApp, getApp))
	api.GET("/app/installations", s.endpoint(asApp, listInstallations))
	api.POST("/app/installations/:id/access_tokens", s.endpoint(asApp, createToken))
	api.GET("/repos/:owner/:repo/installation", s.endpoint(asApp, getRepositoryInstallation))
	api.GET("/installation/repositories", s.endpoint(asInstallation, listInstalledRepositories))

	s.routeTeams(api)
	s.routeActions(e, api)
	s.routeManifests(e, api)

	repo := func(method, path string, scope scope, steps ...step) {
		api.Add(method, "/repos/:owner/:repo"+path, s.endpoint(append([]step{asInstallation, inRepository(scope)}, steps...)...))
	}
	const get, post, patch, remove = http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete

	repo(get, "", metadata, getRepository)
	repo(get, "/collaborators/:login/permission", metadata, getPermission)
	repo(get, "/branches", contents, listBranches)
	repo(get, "/branches/*", contents, getBranch)
	repo(get, "/git/ref/heads/*", contents, getRef)
	repo(get, "/git/matching-refs/heads/*", contents, listMatchingRefs)
	repo(post, "/git/refs", contents, createRef)
	repo(remove, "/git/refs/heads/*", contents, deleteRef)

	repo(get, "/pulls", pullRequests, listPulls)
	repo(post, "/pulls", pullRequests, createPull)
	repo(get, "/pulls/:number", pullRequests, onPull, getPull)
	repo(patch, "/pulls/:number", pullRequests, onPull, editPull)
	repo(get, "/commits/:ref/pulls", pullRequests, listPullsOfCommit)

	repo(get, "/issues", issues, listIssues)
	repo(post, "/issues", issues, createIssue)
	repo(get, "/issues/:number", byKind, onIssue, getIssue)
	repo(patch, "/issues/:number", byKind, onIssue, editIssue)
	repo(get, "/issues/:number/comments", byKind, onIssue, listIssueComments)
	repo(post, "/issues/:number/comments", byKind, onIssue, createComment)
	repo(get, "/issues/comments", byKind, listRepositoryComments)
	repo(get, "/issues/comments/:id", byKind, onComment, getComment)
	repo(patch, "/issues/comments/:id", byKind, onComment, editComment)
	repo(remove, "/issues/comments/:id", byKind, onComment, deleteComment)
	repo(get, "/issues/comments/:id/reactions", byKind, onComment, listReactions)
	repo(post, "/issues/comments/:id/reactions", byKind, onComment, createReaction)

	repo(post, "/check-runs", checks, createCheckRun)
	repo(get, "/check-runs/:id", checks, onCheckRun, getCheckRun)
	repo(patch, "/check-runs/:id", checks, onCheckRun, updateCheckRun)
	repo(get, "/check-runs/:id/annotations", checks, onCheckRun, listAnnotations)
	repo(get, "/commits/:ref/check-runs", checks, listCheckRuns)
	return e
}

func answerError(err error, c echo.Context) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		refused = refuse(http.StatusInternalServerError, err.Error())
	}
	if _, unrouted := errors.AsType[*echo.HTTPError](err); unrouted {
		refused = errNotFound
	}
	refused.send(c.Response())
}
