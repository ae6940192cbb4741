package fakegithub

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
)

// call is one request to the REST API, with what its steps have looked up so far.
type call struct {
	echo.Context
	server *Server
	body   []byte

	token    *token
	repo     *Repository
	issue    *issue
	comment  *comment
	checkRun *checkRun
}

// step checks something about a call, looks something up, or answers it.
type step func(*call) error

// endpoint runs steps under the server's lock until one fails.
func (s *Server) endpoint(steps ...step) echo.HandlerFunc {
	return func(context echo.Context) error {
		request := context.Request()
		if request.UserAgent() == "" {
			return refuse(http.StatusForbidden, "Please make sure your request has a User-Agent header")
		}
		if version := request.Header.Get("X-GitHub-Api-Version"); version != "" && version != "2022-11-28" {
			return refuse(http.StatusBadRequest, "The version you specified in the X-GitHub-Api-Version header is not supported")
		}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return err
		}
		defer s.lock()()
		c := &call{Context: context, server: s, body: body}
		for _, next := range steps {
			if err := next(c); err != nil {
				return err
			}
		}
		return nil
	}
}

func asApp(c *call) error {
	signed, ok := strings.CutPrefix(c.Request().Header.Get("Authorization"), "Bearer ")
	if !ok {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
	return verifyAppJWT(signed)
}

func asInstallation(c *call) error {
	scheme, secret, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
	c.token = c.server.liveToken(secret)
	if c.token == nil || !strings.EqualFold(scheme, "token") && !strings.EqualFold(scheme, "bearer") {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	return nil
}

// byKind marks an endpoint that serves both issues and pull requests. Which of the
// two permissions it needs is known only once the issue has been found.
const byKind = metadata

func inRepository(scope scope) step {
	return func(c *call) error {
		if c.repo = c.namedRepository(); !c.token.sees(c.repo) {
			return errNotFound
		}
		if scope == metadata {
			return nil
		}
		return c.require(scope)
	}
}

func (c *call) namedRepository() *Repository {
	return c.server.repository(c.text("owner") + "/" + c.text("repo"))
}

// require checks that the token may read scope, or write it if the call is not a GET.
func (c *call) require(scope scope) error {
	needed := needs{scope, write}
	if c.Request().Method == http.MethodGet {
		needed.level = read
	}
	if !c.token.may(c.repo, needed) {
		return errForbidden
	}
	return nil
}

// text returns a path parameter. Echo leaves it escaped if the path has an unusual escape.
func (c *call) text(name string) string {
	if c.Request().URL.RawPath == "" {
		return c.Param(name)
	}
	// The path has already been parsed, so its escapes are valid.
	unescaped, _ := url.PathUnescape(c.Param(name))
	return unescaped
}

// number returns a path parameter, or 0, which nothing has for a number, if it is not one.
func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.Param(name), 10, 64)
	return n
}

// commit resolves a hash or a ref that the caller gave.
func (c *call) commit(ref string) (string, error) {
	sha, ok := c.repo.git.resolve(ref)
	if !ok {
		return "", unprocessable("No commit found for SHA: %s", ref)
	}
	return sha, nil
}

func (c *call) decode(into any) error {
	if len(bytes.TrimSpace(c.body)) == 0 {
		return nil
	}
	if !json.Valid(c.body) {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	if err := json.Unmarshal(c.body, into); err != nil {
		return unprocessable("Invalid request.\n\n%v", err)
	}
	return nil
}

func (c *call) created(body any) error { return c.JSON(http.StatusCreated, body) }

// ok answers 200, or 304 to a read whose ETag still matches.
func (c *call) ok(body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(encoded))
	c.Response().Header().Set("ETag", tag)
	if c.Request().Method == http.MethodGet && c.Request().Header.Get("If-None-Match") == tag {
		return c.NoContent(http.StatusNotModified)
	}
	return c.JSONBlob(http.StatusOK, encoded)
}
