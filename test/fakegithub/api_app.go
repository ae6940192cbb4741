package fakegithub

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

func getApp(c *call) error { return c.ok(c.server.appJSON()) }

func listInstallations(c *call) error {
	return c.ok(convert(page(c, c.server.installations), c.server.installationJSON))
}

func getRepositoryInstallation(c *call) error {
	repo := c.namedRepository()
	if repo == nil || repo.installation == nil {
		return errNotFound
	}
	return c.ok(c.server.installationJSON(repo.installation))
}

func listInstalledRepositories(c *call) error {
	covered := filter(c.server.repositories, c.token.covers)
	return c.ok(github.ListRepositories{
		TotalCount:   new(len(covered)),
		Repositories: convert(page(c, covered), (*Repository).json),
	})
}

type tokenRequest struct {
	Repositories  []string `json:"repositories"`
	RepositoryIDs []int64  `json:"repository_ids"`
	Permissions   grants   `json:"permissions"`
}

func createToken(c *call) error {
	installed := find(c.server.installations, func(i *installation) bool { return i.id == c.number("id") })
	if installed == nil {
		return errNotFound
	}
	var request tokenRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	issued := &token{actor: c.server.bot(), installation: installed, grants: installed.grants, expiresAt: now().Add(time.Hour)}
	if err := c.server.narrow(issued, request); err != nil {
		return err
	}
	// As long as GitHub's newer tokens.
	secret := "ghs_" + strings.Repeat(rand.Text(), 20)
	c.server.tokens[secret] = issued
	return c.created(struct {
		github.InstallationToken
		Permissions grants `json:"permissions"`
	}{
		github.InstallationToken{Token: &secret, ExpiresAt: stamp(issued.expiresAt), Repositories: convert(issued.repositories, (*Repository).json)},
		issued.grants,
	})
}

func (s *Server) narrow(t *token, request tokenRequest) error {
	if len(request.Permissions) > 0 {
		t.grants = grants{metadata: read}
	}
	for scope, level := range request.Permissions {
		if level != read && level != write || !t.installation.grants.allow(needs{scope, level}) {
			return unprocessable("The permissions requested are not granted to this installation.")
		}
		t.grants[scope] = level
	}
	for _, name := range request.Repositories {
		t.repositories = append(t.repositories, s.repository(t.installation.owner.login+"/"+name))
	}
	for _, id := range request.RepositoryIDs {
		t.repositories = append(t.repositories, find(s.repositories, func(r *Repository) bool { return r.ID == id }))
	}
	for _, repo := range t.repositories {
		if repo == nil || repo.installation != t.installation {
			return unprocessable("There is at least one repository that does not exist or is not accessible to the parent installation.")
		}
	}
	return nil
}
