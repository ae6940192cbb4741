package fakegithub_test

import (
	"crypto/rand"
	"crypto/rsa"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestAppJWTIsChecked(t *testing.T) {
	w := newWorld(t)
	key, err := jwt.ParseRSAPrivateKeyFromPEM(w.AppKey())
	require.NoError(t, err)
	otherKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)

	for name, c := range map[string]struct {
		method          jwt.SigningMethod
		key             *rsa.PrivateKey
		issuer          int64
		issued, expires time.Duration
		want            int
	}{
		"valid":                {jwt.SigningMethodRS256, key, fakegithub.AppID, -time.Minute, 9 * time.Minute, 200},
		"another key":          {jwt.SigningMethodRS256, otherKey, fakegithub.AppID, -time.Minute, 9 * time.Minute, 401},
		"another algorithm":    {jwt.SigningMethodRS512, key, fakegithub.AppID, -time.Minute, 9 * time.Minute, 401},
		"another App":          {jwt.SigningMethodRS256, key, 1, -time.Minute, 9 * time.Minute, 401},
		"expired":              {jwt.SigningMethodRS256, key, fakegithub.AppID, -time.Hour, -time.Minute, 401},
		"too long a life":      {jwt.SigningMethodRS256, key, fakegithub.AppID, -time.Minute, 15 * time.Minute, 401},
		"issued in the future": {jwt.SigningMethodRS256, key, fakegithub.AppID, 5 * time.Minute, 9 * time.Minute, 401},
	} {
		claims := jwt.MapClaims{"iss": c.issuer, "iat": time.Now().Add(c.issued).Unix(), "exp": time.Now().Add(c.expires).Unix()}
		signed, err := jwt.NewWithClaims(c.method, claims).SignedString(c.key)
		require.NoError(t, err)
		assert.Equal(t, c.want, status(w.withToken(signed).Apps.Get(t.Context(), "")), name)
	}
}

func TestEachCredentialOpensOnlyItsOwnEndpoints(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	assert.Equal(t, fakegithub.AppSlug, value(w.app.Apps.Get(ctx, "")).GetSlug())
	assert.Equal(t, w.repo.InstallationID(), value(w.app.Apps.FindRepositoryInstallation(ctx, owner, name)).GetID())
	assert.Equal(t, owner, value(w.app.Apps.ListInstallations(ctx, nil))[0].GetAccount().GetLogin())
	assert.Equal(t, w.repo.CloneURL, value(w.bot.Repositories.Get(ctx, "EXAMPLE", "Infra")).GetCloneURL())

	assert.Equal(t, http.StatusUnauthorized, status(w.bot.Apps.Get(ctx, "")))
	assert.Equal(t, http.StatusUnauthorized, status(w.app.Repositories.Get(ctx, owner, name)))

	w.ExpireTokens()
	assert.Equal(t, http.StatusUnauthorized, status(w.bot.Repositories.Get(ctx, owner, name)))
	fresh := w.withToken(w.token(nil))
	assert.Equal(t, http.StatusOK, status(fresh.Repositories.Get(ctx, owner, name)))

	w.repo.Uninstall()
	assert.Equal(t, http.StatusNotFound, status(fresh.Repositories.Get(ctx, owner, name)))
	assert.Equal(t, http.StatusNotFound, status(w.app.Apps.FindRepositoryInstallation(ctx, owner, name)))
}

func TestNarrowedTokens(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.CreateRepository(owner + "/other")
	w.CreateRepository("elsewhere/infra")
	pull, issue := w.propose("change"), w.author.OpenIssue("Question", "")
	assert.Equal(t, 2, value(w.bot.Apps.ListRepos(ctx, nil)).GetTotalCount())
	assert.Equal(t, http.StatusNotFound, status(w.bot.Repositories.Get(ctx, "elsewhere", "infra")))

	narrow := w.withToken(w.token(&github.InstallationTokenOptions{
		Repositories: []string{name},
		Permissions:  &github.InstallationPermissions{Issues: new("write"), PullRequests: new("read")},
	}))
	comment := &github.IssueComment{Body: new("text")}
	assert.Equal(t, 1, value(narrow.Apps.ListRepos(ctx, nil)).GetTotalCount())
	assert.Equal(t, http.StatusNotFound, status(narrow.Repositories.Get(ctx, owner, "other")))
	assert.Equal(t, http.StatusOK, status(narrow.PullRequests.Get(ctx, owner, name, pull)))
	assert.Equal(t, http.StatusCreated, status(narrow.Issues.CreateComment(ctx, owner, name, issue, comment)))
	assert.Equal(t, http.StatusForbidden, status(narrow.Issues.CreateComment(ctx, owner, name, pull, comment)))
	assert.Equal(t, http.StatusForbidden, status(narrow.Git.GetRef(ctx, owner, name, "heads/main")))
	assert.Equal(t, http.StatusForbidden, status(narrow.Checks.ListCheckRunsForRef(ctx, owner, name, "main", nil)))

	for _, wider := range []*github.InstallationTokenOptions{
		{Repositories: []string{"missing"}},
		{RepositoryIDs: []int64{1}},
		{Permissions: &github.InstallationPermissions{Administration: new("read")}},
	} {
		assert.Equal(t, http.StatusUnprocessableEntity, status(w.app.Apps.CreateInstallationToken(ctx, w.repo.InstallationID(), wider)))
	}
}

func TestCollaboratorPermission(t *testing.T) {
	w := newWorld(t)
	level := func(login string) string {
		return value(w.bot.Repositories.GetPermissionLevel(t.Context(), owner, name, login)).GetPermission()
	}
	for role, want := range map[fakegithub.Permission]string{
		fakegithub.None: "none", fakegithub.Triage: "read", fakegithub.Maintain: "write", fakegithub.Admin: "admin",
	} {
		w.repo.AddUser("member", role)
		assert.Equal(t, want, level("member"))
	}
	w.repo.AddUser("stranger", fakegithub.None)
	w.repo.MakePublic()
	assert.Equal(t, "read", level("stranger"))
	assert.Equal(t, http.StatusNotFound, status(w.bot.Repositories.GetPermissionLevel(t.Context(), owner, name, "nobody")))
}
