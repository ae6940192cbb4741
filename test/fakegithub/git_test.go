package fakegithub_test

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestGitNeedsTheRightToken(t *testing.T) {
	w := newWorld(t)
	w.CreateRepository(owner + "/other")
	c := w.newClone()
	readOnly := w.remote(w.token(&github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{Contents: new("read")}}))

	c.refused("could not read Username", "fetch", w.repo.CloneURL)
	c.refused("Authentication failed", "fetch", w.remote("wrong"))
	c.refused("not found", "fetch", w.remote(w.token(&github.InstallationTokenOptions{Repositories: []string{"other"}})))
	c.must("fetch", readOnly, "main")
	c.refused("403", "push", readOnly, "FETCH_HEAD:refs/heads/new")
	c.refused("hidden ref", "push", w.remote(w.token(nil)), "FETCH_HEAD:refs/pull/1/head")

	w.ExpireTokens()
	c.refused("Authentication failed", "fetch", readOnly)
	w.repo.MakePublic()
	c.must("fetch", w.repo.CloneURL)
}

func TestAPushByTheBotIsNoticed(t *testing.T) {
	w := newWorld(t)
	number := w.propose("change")
	c, remote := w.newClone(), w.remote(w.token(nil))
	c.must("fetch", remote, "refs/pull/1/head")
	c.must("checkout", "FETCH_HEAD")
	// Past a megabyte git sends a push in chunks.
	large := make([]byte, 2<<20)
	_, _ = rand.Read(large)
	require.NoError(t, os.WriteFile(filepath.Join(c.dir, "large"), large, 0o600))
	c.must("add", "large")
	c.must("commit", "-m", "Add a large file")

	w.Webhooks.Hold()
	c.must("push", remote, "HEAD:refs/heads/change")

	head := c.must("rev-parse", "HEAD")
	assert.Equal(t, head, w.repo.Pull(number).HeadSHA)
	assert.Equal(t, head, w.repo.Head("refs/pull/1/head"))
	assert.Len(t, w.repo.Files("change")["large"], len(large))
	events := w.Webhooks.Take()
	require.Equal(t, []string{"push.", "pull_request.synchronize"}, kinds(events))
	assert.Equal(t, fakegithub.BotLogin, parse[*github.PushEvent](t, events[0]).GetSender().GetLogin())
	assert.Equal(t, head, parse[*github.PullRequestEvent](t, events[1]).GetAfter())
}

func TestEdits(t *testing.T) {
	w := newWorld(t)
	w.author.Commit("main", "Rearrange", fakegithub.Remove("README.md"), fakegithub.Files{"a/b c.txt": "one\r\n"},
		fakegithub.Symlink{Path: "link", Target: "a"})
	assert.Equal(t, fakegithub.Files{"a/b c.txt": "one\r\n", "link": "a"}, w.repo.Files("main"))
	assert.Equal(t, fakegithub.Files{"README.md": "hello\n"}, w.repo.Files("main~1"))
}

func TestBranchesAndRefs(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	main := w.repo.Head("main")
	ref := &github.Reference{Ref: new("refs/heads/drift/web"), Object: &github.GitObject{SHA: &main}}
	assert.Equal(t, http.StatusCreated, status(w.bot.Git.CreateRef(ctx, owner, name, ref)))
	assert.Equal(t, http.StatusUnprocessableEntity, status(w.bot.Git.CreateRef(ctx, owner, name, ref)))
	assert.Equal(t, main, value(w.bot.Git.GetRef(ctx, owner, name, "heads/drift/web")).GetObject().GetSHA())
	assert.Equal(t, main, value(w.bot.Repositories.GetBranch(ctx, owner, name, "drift/web", 0)).GetCommit().GetSHA())
	assert.Len(t, value(w.bot.Repositories.ListBranches(ctx, owner, name, nil)), 2)

	number := w.propose("drift/web")
	_, err := w.bot.Git.DeleteRef(ctx, owner, name, "heads/drift/web")
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, status(w.bot.Git.GetRef(ctx, owner, name, "heads/drift/web")))
	assert.False(t, w.repo.Pull(number).Open)
}
