package fakegithub_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func kinds(deliveries []fakegithub.Delivery) []string {
	var all []string
	for _, d := range deliveries {
		all = append(all, d.Event+"."+d.Action)
	}
	return all
}

func parse[Event any](t *testing.T, d fakegithub.Delivery) Event {
	t.Helper()
	event, err := github.ParseWebHook(d.Event, d.Body)
	require.NoError(t, err)
	return event.(Event)
}

// review takes a pull request through every step that has an event, and returns the events.
func (w *world) review() []fakegithub.Delivery {
	w.Webhooks.Hold()
	number := w.propose("change")
	w.author.ForcePush("change", "main", "Again", fakegithub.Files{"again": "1"})
	w.author.Retitle(number, "Better")
	w.author.Close(number)
	w.author.Reopen(number)
	comment := w.author.Comment(number, "/help")
	w.author.EditComment(comment, "/apply")
	w.author.DeleteComment(comment)
	w.author.Merge(number, fakegithub.Squash)
	w.author.DeleteBranch("change")
	return w.Webhooks.Take()
}

func TestEvents(t *testing.T) {
	w := newWorld(t)
	events := w.review()
	require.Equal(t, []string{
		"push.", "pull_request.opened", "push.", "pull_request.synchronize",
		"pull_request.edited", "pull_request.closed", "pull_request.reopened",
		"issue_comment.created", "issue_comment.edited", "issue_comment.deleted",
		"pull_request.closed", "push.", "push.",
	}, kinds(events))

	assert.True(t, parse[*github.PushEvent](t, events[0]).GetCreated())
	assert.True(t, parse[*github.PushEvent](t, events[2]).GetForced())
	assert.True(t, parse[*github.PushEvent](t, events[12]).GetDeleted())
	assert.False(t, parse[*github.PullRequestEvent](t, events[5]).GetPullRequest().GetMerged())
	assert.True(t, parse[*github.PullRequestEvent](t, events[10]).GetPullRequest().GetMerged())

	edited := parse[*github.IssueCommentEvent](t, events[8])
	assert.Equal(t, "/help", edited.GetChanges().GetBody().GetFrom())
	assert.True(t, edited.GetIssue().IsPullRequest())

	merged := parse[*github.PushEvent](t, events[11])
	assert.Equal(t, "refs/heads/main", merged.GetRef())
	assert.Equal(t, w.repo.Head("main"), merged.GetHeadCommit().GetID())
	assert.Equal(t, "Better (#1)", merged.Commits[0].GetMessage())
	assert.Equal(t, w.repo.ID, merged.GetRepo().GetID())
	assert.Equal(t, w.repo.InstallationID(), merged.GetInstallation().GetID())
}

func TestHoldingDroppingRepeatingAndReordering(t *testing.T) {
	w := newWorld(t)
	received := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		body, err := github.ValidatePayload(request, []byte(fakegithub.WebhookSecret))
		var event github.IssueCommentEvent
		if assert.NoError(t, err) && assert.NoError(t, json.Unmarshal(body, &event)) {
			received <- event.GetComment().GetBody()
		}
		answer.WriteHeader(http.StatusAccepted)
	}))
	defer receiver.Close()
	number := w.author.OpenIssue("Question", "")

	w.author.Comment(number, "before there is a receiver")
	w.Webhooks.SetURL(receiver.URL)
	w.Webhooks.Hold()
	w.author.Comment(number, "dropped")
	w.Webhooks.Drop()
	w.author.Comment(number, "at once")
	w.Webhooks.Hold()
	w.author.Comment(number, "first")
	w.author.Comment(number, "second")
	taken := w.Webhooks.Take()
	w.author.Comment(number, "released")
	w.Webhooks.Send(taken[1], taken[0], taken[0])
	w.Webhooks.Release()

	attempts := w.Webhooks.Attempts()
	var bodies []string
	for _, attempt := range attempts {
		require.Equal(t, http.StatusAccepted, attempt.Status, attempt.Err)
		bodies = append(bodies, <-received)
	}
	assert.Equal(t, []string{"at once", "second", "first", "first", "released"}, bodies)
	assert.Equal(t, attempts[2].ID, attempts[3].ID)
}

// A field that only the stand-in sends would let the bot rely on something that GitHub lacks.
func TestPayloadsInventNoField(t *testing.T) {
	data := os.Getenv("TRUEUP_TEST_DATA")
	if data == "" {
		t.Skip("TRUEUP_TEST_DATA is not set")
	}
	samples := map[string]string{
		"push.":                    "push.with-new-branch",
		"pull_request.opened":      "pull_request.opened",
		"pull_request.synchronize": "pull_request.synchronize",
		"pull_request.closed":      "pull_request.closed",
		"issue_comment.edited":     "issue_comment.edited",
	}
	events := newWorld(t).review()
	for i, kind := range kinds(events) {
		if samples[kind] == "" {
			continue
		}
		recorded, err := os.ReadFile(filepath.Join(data, "webhooks", samples[kind]+".json"))
		require.NoError(t, err)
		var ours, theirs map[string]any
		require.NoError(t, json.Unmarshal(events[i].Body, &ours))
		require.NoError(t, json.Unmarshal(recorded, &theirs))
		// The samples are of plain issues, older than Apps' marks, and not all sent to an App.
		allowed := []string{".installation", ".issue.pull_request", ".issue.performed_via_github_app"}
		assert.Subset(t, allowed, fieldsOnlyIn(ours, theirs, ""), kind)
	}
}

func fieldsOnlyIn(ours, theirs map[string]any, path string) []string {
	var extra []string
	for field, value := range ours {
		other, present := theirs[field]
		if !present {
			extra = append(extra, path+"."+field)
		}
		inner, _ := value.(map[string]any)
		if otherInner, isObject := other.(map[string]any); isObject {
			extra = append(extra, fieldsOnlyIn(inner, otherInner, path+"."+field)...)
		}
	}
	return extra
}
