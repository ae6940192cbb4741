package fakegithub_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func output(summary string, annotations int) *github.CheckRunOutput {
	note := &github.CheckRunAnnotation{Path: new("main.pkl"), StartLine: new(1), EndLine: new(1), AnnotationLevel: new("failure"), Message: new("Wrong")}
	return &github.CheckRunOutput{Title: new("Title"), Summary: &summary, Annotations: slices.Repeat([]*github.CheckRunAnnotation{note}, annotations)}
}

func TestCheckRunLimits(t *testing.T) {
	w := newWorld(t)
	type options = github.CreateCheckRunOptions
	for description, c := range map[string]struct {
		change func(*options)
		want   int
	}{
		"at the limits":           {func(o *options) { o.Output = output(strings.Repeat("x", 65535), 50) }, 201},
		"a summary counts bytes":  {func(o *options) { o.Output = output(strings.Repeat("é", 32768), 0) }, 422},
		"too many annotations":    {func(o *options) { o.Output = output("Summary", 51) }, 422},
		"no summary":              {func(o *options) { o.Output.Summary = nil }, 422},
		"a long annotation title": {func(o *options) { o.Output.Annotations[0].Title = new(strings.Repeat("x", 256)) }, 422},
		"line zero":               {func(o *options) { o.Output.Annotations[0].StartLine = new(0) }, 422},
		"no conclusion":           {func(o *options) { o.Status = new("completed") }, 422},
		"an unknown conclusion":   {func(o *options) { o.Conclusion = new("fine") }, 422},
		"an unknown commit":       {func(o *options) { o.HeadSHA = strings.Repeat("a", 40) }, 422},
		"a branch for a commit":   {func(o *options) { o.HeadSHA = "main" }, 422},
	} {
		run := options{Name: "trueup", HeadSHA: w.repo.Head("main"), Output: output("Summary", 1)}
		c.change(&run)
		assert.Equal(t, c.want, status(w.bot.Checks.CreateCheckRun(t.Context(), owner, name, run)), description)
	}
	assert.Len(t, w.repo.CheckRuns("main"), 1)
}

func TestUpdatingACheckRun(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := value(w.bot.Checks.CreateCheckRun(ctx, owner, name,
		github.CreateCheckRunOptions{Name: "trueup", HeadSHA: w.repo.Head("main"), Output: output("Working", 50)})).GetID()
	value(w.bot.Checks.UpdateCheckRun(ctx, owner, name, id, github.UpdateCheckRunOptions{Conclusion: new("failure"), Output: output("Done", 2)}))
	value(w.bot.Checks.UpdateCheckRun(ctx, owner, name, id, github.UpdateCheckRunOptions{Status: new("in_progress")}))

	run := w.repo.CheckRuns("main")[0]
	assert.True(t, run.Completed())
	assert.Equal(t, "Done", run.Summary)
	assert.Len(t, value(w.bot.Checks.ListCheckRunAnnotations(ctx, owner, name, id, &github.ListOptions{PerPage: 100})), 52)
	assert.Equal(t, http.StatusNotFound, status(w.bot.Checks.GetCheckRun(ctx, owner, name, id+1)))

	w.Webhooks.Hold()
	w.author.Rerequest(id)
	events := w.Webhooks.Take()
	require.Equal(t, []string{"check_run.rerequested"}, kinds(events))
	assert.Equal(t, run.HeadSHA, parse[*github.CheckRunEvent](t, events[0]).GetCheckRun().GetHeadSHA())
}

func TestListingCheckRuns(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	for _, run := range [][2]string{{"trueup", "old"}, {"other", "other"}, {"trueup", "new"}} {
		value(w.bot.Checks.CreateCheckRun(ctx, owner, name, github.CreateCheckRunOptions{Name: run[0], ExternalID: &run[1], HeadSHA: w.repo.Head("main")}))
	}
	list := func(options github.ListCheckRunsOptions) (ids []string) {
		for _, run := range value(w.bot.Checks.ListCheckRunsForRef(ctx, owner, name, "main", &options)).CheckRuns {
			ids = append(ids, run.GetExternalID())
		}
		return ids
	}
	assert.Equal(t, []string{"new", "other"}, list(github.ListCheckRunsOptions{}))
	assert.Equal(t, []string{"new", "old"}, list(github.ListCheckRunsOptions{CheckName: new("trueup"), Filter: new("all")}))
	assert.Empty(t, list(github.ListCheckRunsOptions{Status: new("completed")}))
	assert.Empty(t, list(github.ListCheckRunsOptions{AppID: new(int64(1))}))
}
