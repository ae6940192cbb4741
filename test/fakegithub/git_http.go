package fakegithub

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"strings"

	"github.com/labstack/echo/v4"
)

// serveGit answers git's smart HTTP protocol.
func (s *Server) serveGit(c echo.Context) error {
	// CGI needs the length, and git sends large pushes in chunks.
	request := c.Request()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil

	defer s.lock()()
	repo := s.repository(c.Param("owner") + "/" + strings.TrimSuffix(c.Param("repo"), ".git"))
	pushing := strings.HasSuffix(request.URL.RequestURI(), "git-receive-pack")
	if status := s.gitAccess(request, repo, pushing); status != http.StatusOK {
		c.Response().Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		return c.String(status, http.StatusText(status))
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	backend := cgi.Handler{
		Path: git,
		Args: []string{"http-backend"},
		Root: "/" + c.Param("owner") + "/" + c.Param("repo"),
		Env:  append(repo.git.environment(), "GIT_PROJECT_ROOT="+repo.git.bare(), "GIT_HTTP_EXPORT_ALL=1"),
	}
	backend.ServeHTTP(c.Response(), request)
	if pushing {
		_, secret, _ := request.BasicAuth()
		return repo.noticePushes(s.tokens[secret].actor)
	}
	return nil
}

// gitAccess takes an installation token only as the password of basic authentication, as GitHub does.
func (s *Server) gitAccess(request *http.Request, repo *Repository, pushing bool) int {
	open := repo != nil && repo.public && !pushing
	if open && request.Header.Get("Authorization") == "" {
		return http.StatusOK
	}
	needed := needs{contents, read}
	if pushing {
		needed.level = write
	}
	_, secret, _ := request.BasicAuth()
	token := s.liveToken(secret)
	switch {
	case token == nil:
		return http.StatusUnauthorized
	case !token.sees(repo):
		return http.StatusNotFound
	case !token.may(repo, needed):
		return http.StatusForbidden
	}
	return http.StatusOK
}
