package fakegithub_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestMergeMethods(t *testing.T) {
	for method, subjects := range map[fakegithub.MergeMethod][]string{
		fakegithub.MergeCommit: {"Merge pull request #1 from example/change"},
		fakegithub.Squash:      {"Add change (#1)"},
		fakegithub.Rebase:      {"Second", "Add change"},
	} {
		t.Run(string(method), func(t *testing.T) {
			w, ctx := newWorld(t), t.Context()
			number := w.propose("change")
			head := w.author.Commit("change", "Second", fakegithub.Files{"second": "2"})
			direct := w.author.Commit("main", "Meanwhile", fakegithub.Files{"meanwhile": "3"})
			tip := w.repo.AddUser("reviewer", fakegithub.Write).Merge(number, method)

			assert.Equal(t, fakegithub.Files{"README.md": "hello\n", "change": "text\n", "second": "2", "meanwhile": "3"}, w.repo.Files("main"))
			c := w.newClone()
			c.must("fetch", w.remote(w.token(nil)), "main")
			assert.Equal(t, subjects, strings.Split(c.must("log", "--first-parent", "--format=%s", direct+".."+tip), "\n"))

			merged := value(w.bot.PullRequests.Get(ctx, owner, name, number))
			assert.True(t, merged.GetMerged())
			assert.Equal(t, tip, merged.GetMergeCommitSHA())
			assert.Equal(t, head, merged.GetHead().GetSHA())
			assert.Equal(t, "reviewer", merged.GetMergedBy().GetLogin())

			listed := value(w.bot.PullRequests.ListPullRequestsWithCommit(ctx, owner, name, tip, nil))
			require.Len(t, listed, 1)
			assert.NotNil(t, listed[0].MergedAt)
			assert.Nil(t, listed[0].Merged)
			assert.Nil(t, listed[0].MergedBy)
			assert.Empty(t, value(w.bot.PullRequests.ListPullRequestsWithCommit(ctx, owner, name, direct, nil)))
		})
	}
}

func TestAnOpenPullHasATestMergeUnlessItConflicts(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	number := w.propose("change")
	open := value(w.bot.PullRequests.Get(ctx, owner, name, number))
	assert.True(t, open.GetMergeable())
	assert.Equal(t, w.repo.Head("refs/pull/1/merge"), open.GetMergeCommitSHA())

	w.author.Commit("main", "Ours", fakegithub.Files{"README.md": "ours\n"})
	w.author.Commit("change", "Theirs", fakegithub.Files{"README.md": "theirs\n"})
	conflicted := value(w.bot.PullRequests.Get(ctx, owner, name, number))
	assert.Equal(t, "dirty", conflicted.GetMergeableState())
	assert.Nil(t, conflicted.MergeCommitSHA)

	w.author.ForcePush("change", "main", "Start again", fakegithub.Files{"new": "1"})
	w.author.Merge(number, fakegithub.Squash)
	assert.Equal(t, fakegithub.Files{"README.md": "ours\n", "new": "1"}, w.repo.Files("main"))
}

func TestPushingAPullsHeadToItsBaseMergesIt(t *testing.T) {
	w := newWorld(t)
	number := w.propose("change")
	w.author.ForcePush("main", "change", "On top")
	assert.True(t, w.repo.Pull(number).Merged)
}

func TestAForksCommitsAreReachedThroughThePullRef(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	fork := w.repo.AddUser("stranger", fakegithub.Read).Fork()
	fork.Commit("main", "First", fakegithub.Files{"a": "1"})
	number := fork.OpenPull("main", "From a fork")
	head := fork.Commit("main", "Second", fakegithub.Files{"a": "2"})

	pull := value(w.bot.PullRequests.Get(ctx, owner, name, number))
	assert.Equal(t, "stranger/infra", pull.GetHead().GetRepo().GetFullName())
	assert.True(t, pull.GetHead().GetRepo().GetFork())
	assert.Equal(t, head, pull.GetHead().GetSHA())
	assert.Equal(t, http.StatusNotFound, status(w.bot.Repositories.Get(ctx, "stranger", name)))

	c := w.newClone()
	c.must("fetch", w.remote(w.token(nil)), "refs/pull/1/head")
	assert.Equal(t, head, c.must("rev-parse", "FETCH_HEAD"))
	w.author.Merge(number, fakegithub.MergeCommit)
	assert.Equal(t, "2", w.repo.Files("main")["a"])
}

func TestListingPulls(t *testing.T) {
	w := newWorld(t)
	first, second, third := w.propose("first"), w.propose("second"), w.propose("third")
	w.author.Close(second)
	w.author.Retarget(third, "first")
	w.NextSecond()
	w.author.Retitle(first, "Touched last")

	for _, c := range []struct {
		options github.PullRequestListOptions
		want    []int
	}{
		{github.PullRequestListOptions{}, []int{third, first}},
		{github.PullRequestListOptions{State: "closed"}, []int{second}},
		{github.PullRequestListOptions{Base: "first"}, []int{third}},
		{github.PullRequestListOptions{Head: "example:first"}, []int{first}},
		{github.PullRequestListOptions{Head: "first"}, []int{third, first}},
		{github.PullRequestListOptions{Sort: "updated", Direction: "desc"}, []int{first, third}},
	} {
		assert.Equal(t, c.want, numbers(value(w.bot.PullRequests.List(t.Context(), owner, name, &c.options))), "%+v", c.options)
	}
}

func TestTheBotOpensAndEditsAPull(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.author.Commit("change", "Change")
	open := func(title, head string) error {
		_, _, err := w.bot.PullRequests.Create(ctx, owner, name, &github.NewPullRequest{Title: &title, Head: &head, Base: new("main")})
		return err
	}
	require.ErrorContains(t, open("Title", "main"), "No commits between")
	require.ErrorContains(t, open("Title", "missing"), "Field:head")
	require.ErrorContains(t, open(strings.Repeat("x", 257), "change"), "too long")
	require.NoError(t, open("Title", "example:change"))
	require.ErrorContains(t, open("Title", "change"), "already exists")

	value(w.bot.PullRequests.Edit(ctx, owner, name, 1, &github.PullRequest{Body: new("Body"), State: new("closed")}))
	assert.Equal(t, fakegithub.Issue{Number: 1, Author: fakegithub.BotLogin, Title: "Title", Body: "Body"}, w.repo.Pulls()[0].Issue)

	w.author.ForcePush("change", "main", "Another history")
	_, _, err := w.bot.PullRequests.Edit(ctx, owner, name, 1, &github.PullRequest{State: new("open")})
	require.ErrorContains(t, err, "force-pushed")
}
