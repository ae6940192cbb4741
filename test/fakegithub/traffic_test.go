package fakegithub_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestFaultsHitOnlyTheNextMatchingRequests(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	number := w.author.OpenIssue("Question", "")
	post := func() int {
		return status(w.bot.Issues.CreateComment(ctx, owner, name, number, &github.IssueComment{Body: new("text")}))
	}
	w.Fail(fakegithub.Fault{Method: http.MethodPost, Path: "/comments", Status: 503, Times: 2})
	w.Fail(fakegithub.Fault{Method: http.MethodPost, Path: "/comments", Status: 502, Performed: true})

	assert.Empty(t, value(w.bot.Issues.ListComments(ctx, owner, name, number, nil)))
	assert.Equal(t, []int{503, 503, 502, 201}, []int{post(), post(), post(), post()})
	assert.Len(t, w.repo.Comments(number), 2)
	assert.Equal(t, 1, w.Requests().Reads())
	assert.Equal(t, 4, w.Requests().Writes())

	w.Fail(fakegithub.Fault{Status: 500, Times: 100})
	w.ClearFaults()
	assert.Equal(t, http.StatusCreated, post())
}

func TestRateLimitsLookLikeGitHubs(t *testing.T) {
	w := newWorld(t)
	meet := func(fault fakegithub.Fault) (*github.Response, error) {
		client := w.withToken(w.token(nil))
		w.Fail(fault)
		_, response, err := client.Repositories.Get(t.Context(), owner, name)
		return response, err
	}

	var secondary *github.AbuseRateLimitError
	_, err := meet(fakegithub.Fault{Status: 403, RetryAfter: time.Minute})
	require.ErrorAs(t, err, &secondary)
	assert.Equal(t, time.Minute, secondary.GetRetryAfter())

	var primary *github.RateLimitError
	_, err = meet(fakegithub.Fault{Status: 403, QuotaResetsIn: time.Hour})
	require.ErrorAs(t, err, &primary)

	response, err := meet(fakegithub.Fault{Status: 429, RetryAfter: time.Millisecond})
	require.Error(t, err)
	assert.Equal(t, "1", response.Header.Get("Retry-After"))
}
