package action

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/templates"
	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

const oneCreate = "creates=1 updates=0 replaces=0 deletes=0 changes=1 destructive=false drift=false"

func (w *world) proposeScaffold(author *fakegithub.Person) int {
	author.Commit("scaffold", "Add trueup", fakegithub.Files(w.project.Files()))
	return author.OpenPull("scaffold", "Add trueup")
}

func (w *world) lastComment(pull int) string {
	w.t.Helper()
	comments := w.repo.BotComments(pull)
	require.NotEmpty(w.t, comments)
	return comments[len(comments)-1].Body
}

func TestAScaffoldGoesFromPullRequestToCloudAndBack(t *testing.T) {
	w := newWorld(t)
	w.setVariables()

	pull := w.proposeScaffold(w.writer)
	outputs, log := w.run(w.pullJob("simulate", pull))
	require.Equal(t, oneCreate, outputs, log)
	assert.Contains(t, w.lastComment(pull), templates.StarterType)
	assert.Empty(t, w.cloud.Mutations())

	w.writer.Merge(pull, fakegithub.Squash)
	outputs, log = w.run(job{"merge", "apply", mainRef, w.applyRole, w.happened("push")})
	require.Equal(t, oneCreate, outputs, log)
	id, group := w.cloud.Only(templates.StarterType)
	assert.EqualValues(t, "7", fmt.Sprint(group["RetentionInDays"]))
	w.project.Env = w.cloud.Env()
	w.project.MustRun("simulate", "--detailed-exitcode", "--state", w.variables["TRUEUP_STATE"])

	w.cloud.Edit(templates.StarterType, id, func(group fakeaws.Properties) { group["RetentionInDays"] = 30 })
	schedule := fakegithub.Delivery{Event: "schedule", Body: []byte(`{"schedule": "23 * * * *", "sender": {"login": "writer"}}`)}
	outputs, log = w.run(job{"drift", "drift", mainRef, w.applyRole, schedule})
	require.Contains(t, outputs, "drift=true", log)
	pulls := w.repo.Pulls()
	require.Len(t, pulls, 2)
	drift := pulls[1]
	assert.Contains(t, w.repo.Files(drift.HeadBranch)["main.pkl"], "retentionInDays = 30")

	w.github.NextSecond()
	w.writer.Comment(drift.Number, "/revert")
	_, log = w.run(job{"command", "command", mainRef, w.applyRole, w.happened("issue_comment")})
	require.Contains(t, w.repo.Files(drift.HeadBranch)["main.pkl"], "retentionInDays = 7", log)

	// With no file changed, it is the close that has to start the apply.
	w.writer.Merge(drift.Number, fakegithub.Rebase)
	w.run(w.pullJob("close", drift.Number))
	_, log = w.run(job{"merge", "apply", mainRef, w.applyRole, w.happened("workflow_dispatch")})
	require.Equal(t, "7", fmt.Sprint(w.cloud.Get(templates.StarterType, id)["RetentionInDays"]), log)
	w.project.MustRun("simulate", "--detailed-exitcode", "--state", w.variables["TRUEUP_STATE"])

	builds := strings.Fields(read(t, filepath.Join(w.standIns, "builds")))
	assert.Equal(t, []string{fmt.Sprintf("refs/pull/%d/merge", pull), mainRef}, builds, "the default branch builds its own, once")
}

func TestTheFirstPullRequestGetsAPlanBeforeAnythingIsSetUp(t *testing.T) {
	w := newWorld(t)
	pull := w.proposeScaffold(w.writer)
	first := w.pullJob("simulate", pull)
	first.role = ""

	outputs, log := w.run(first)
	require.Equal(t, oneCreate, outputs, log)
	assert.Contains(t, w.lastComment(pull), "1 to create")
	assert.Regexp(t, "🚧.*TRUEUP_STATE is not set", log)
	assert.Empty(t, w.cloud.Calls())
}

func TestAForksJobDoesNotSignIn(t *testing.T) {
	w := newWorld(t)
	w.setVariables()
	w.repo.MakePublic()
	pull := w.proposeScaffold(w.repo.AddUser("visitor", fakegithub.Read).Fork())
	forked := w.pullJob("simulate", pull)
	forked.role = ""

	_, log := w.run(forked)
	assert.Regexp(t, "/simulate [0-9a-f]{40}", log)
	assert.Empty(t, w.repo.BotComments(pull))
}

func TestOrdinaryTalkAndMergesStartNoNeedlessJob(t *testing.T) {
	w := newWorld(t)
	pull := w.proposeScaffold(w.writer)
	w.writer.Comment(pull, "Looks good")
	outputs, log := w.run(job{"command", "command", mainRef, "", w.happened("issue_comment")})
	assert.Empty(t, outputs, log)

	w.writer.Merge(pull, fakegithub.Squash)
	closed := w.pullJob("close", pull)
	for _, closed.name = range []string{"close", "simulate"} {
		outputs, log = w.run(closed)
		assert.Empty(t, outputs, log)
	}
}
