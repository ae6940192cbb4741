package fakegithub_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestIssuesIncludePulls(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	pull := w.propose("change")
	issue := value(w.bot.Issues.Create(ctx, owner, name, &github.IssueRequest{Title: new("Status"), Labels: &[]string{"infra"}})).GetNumber()
	list := func(options github.IssueListByRepoOptions) []int {
		return numbers(value(w.bot.Issues.ListByRepo(ctx, owner, name, &options)))
	}
	assert.Equal(t, []int{issue, pull}, list(github.IssueListByRepoOptions{}))
	assert.Equal(t, []int{issue}, list(github.IssueListByRepoOptions{Creator: fakegithub.BotLogin}))
	assert.Equal(t, []int{issue}, list(github.IssueListByRepoOptions{Labels: []string{"infra"}}))
	assert.True(t, value(w.bot.Issues.Get(ctx, owner, name, pull)).IsPullRequest())
	assert.Equal(t, http.StatusNotFound, status(w.bot.PullRequests.Get(ctx, owner, name, issue)))
	assert.Equal(t, http.StatusUnprocessableEntity, status(w.bot.Issues.Create(ctx, owner, name, &github.IssueRequest{})))

	value(w.bot.Issues.Edit(ctx, owner, name, issue, &github.IssueRequest{State: new("closed")}))
	assert.Equal(t, []int{pull}, list(github.IssueListByRepoOptions{}))
	assert.Equal(t, []fakegithub.Issue{{Number: issue, Author: fakegithub.BotLogin, Title: "Status", Labels: []string{"infra"}}}, w.repo.Issues())
}

func TestTheLifeOfAComment(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	number := w.propose("change")
	w.author.Comment(number, "Earlier")
	created := value(w.bot.Issues.CreateComment(ctx, owner, name, number, &github.IssueComment{Body: new("First")}))
	assert.Equal(t, "Bot", created.GetUser().GetType())
	assert.Zero(t, created.GetCreatedAt().Nanosecond())

	w.NextSecond()
	edited := value(w.bot.Issues.EditComment(ctx, owner, name, created.GetID(), &github.IssueComment{Body: new("Second")}))
	assert.True(t, edited.GetUpdatedAt().After(edited.GetCreatedAt().Time))
	for _, thread := range []int{number, 0} {
		recent := value(w.bot.Issues.ListComments(ctx, owner, name, thread, &github.IssueListCommentsOptions{Since: &edited.UpdatedAt.Time}))
		require.Len(t, recent, 1)
		assert.Equal(t, "Second", recent[0].GetBody())
	}

	react := func(content string) int {
		return status(w.bot.Reactions.CreateIssueCommentReaction(ctx, owner, name, created.GetID(), content))
	}
	assert.Equal(t, []int{201, 200, 422}, []int{react("eyes"), react("eyes"), react("tick")})
	assert.Equal(t, []string{"eyes"}, w.repo.BotComments(number)[0].Reactions)

	_, err := w.bot.Issues.DeleteComment(ctx, owner, name, created.GetID())
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, status(w.bot.Issues.GetComment(ctx, owner, name, created.GetID())))
	assert.Len(t, w.repo.Comments(number), 1)
}

func TestOnlyTheBotsCommentsNameTheApp(t *testing.T) {
	w := newWorld(t)
	number := w.author.OpenIssue("Question", "")
	w.author.Comment(number, "By hand")
	value(w.bot.Issues.CreateComment(t.Context(), owner, name, number, &github.IssueComment{Body: new("By the App")}))

	var comments []struct {
		App *github.App `json:"performed_via_github_app"`
	}
	request, err := w.bot.NewRequest(http.MethodGet, "repos/example/infra/issues/1/comments", nil)
	require.NoError(t, err)
	_, err = w.bot.Do(t.Context(), request, &comments)
	require.NoError(t, err)
	assert.Nil(t, comments[0].App)
	assert.Equal(t, fakegithub.AppID, comments[1].App.GetID())
}

func TestACommentsLimitCountsCharacters(t *testing.T) {
	w := newWorld(t)
	number := w.author.OpenIssue("Question", "")
	for characters, want := range map[int]int{0: 422, 65536: 201, 65537: 422} {
		comment := &github.IssueComment{Body: new(strings.Repeat("é", characters))}
		assert.Equal(t, want, status(w.bot.Issues.CreateComment(t.Context(), owner, name, number, comment)), characters)
	}
}

func TestPaging(t *testing.T) {
	w := newWorld(t)
	number := w.author.OpenIssue("Busy", "")
	for i := range 130 {
		w.author.Comment(number, strconv.Itoa(i))
	}
	for perPage, want := range map[int][]int{0: {30, 30, 30, 30, 10}, 65: {65, 65}, 500: {100, 30}} {
		var sizes []int
		options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: 1, PerPage: perPage}}
		for seen := 0; options.Page != 0; {
			comments, response, err := w.bot.Issues.ListComments(t.Context(), owner, name, number, options)
			require.NoError(t, err)
			assert.Equal(t, strconv.Itoa(seen), comments[0].GetBody())
			sizes, seen, options.Page = append(sizes, len(comments)), seen+len(comments), response.NextPage
		}
		assert.Equal(t, want, sizes)
	}
}

func TestETags(t *testing.T) {
	w := newWorld(t)
	number := w.author.OpenIssue("Question", "")
	read := func(tag string) (int, string) {
		request, err := w.bot.NewRequest(http.MethodGet, "repos/example/infra/issues/1/comments", nil)
		require.NoError(t, err)
		request.Header.Set("If-None-Match", tag)
		response, err := w.bot.Do(t.Context(), request, nil)
		require.NotNil(t, response, err)
		return response.StatusCode, response.Header.Get("ETag")
	}
	_, tag := read("")
	unchanged, _ := read(tag)
	w.author.Comment(number, "News")
	changed, _ := read(tag)
	assert.Equal(t, []int{http.StatusNotModified, http.StatusOK}, []int{unchanged, changed})
}
