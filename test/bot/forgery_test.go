package bot

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// openAsPull opens the state as a pull request's job does. These tests write under notes/pulls/ alone, as its role can.
func openAsPull(t *testing.T, actions *rig.Actions) *state.Store {
	store, err := state.Open(t.Context(), actions.StateURL, state.Options{Repository: strings.ToLower(infra)})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	return store
}

func TestAForgedReviewAppliesOnlyMergedCodeAndLiftsNoWait(t *testing.T) {
	w, actions := newActed(t)
	w.deploy(stack("app", file("a", "1")), files{"trueup.pkl": `amends "@formae/rules.pkl"` + "\n"})
	w.merge(w.propose(files{"trueup.pkl": `amends "@formae/rules.pkl"` + "\n" + `stacks { ["app"] { waitsForApply = true } }`}))
	// The review of a pull request that is never merged takes the place of another's.
	source := w.propose(stack("app", file("a", "2")), stack("extra", file("b", "unmerged")))
	target := w.propose(stack("app", file("a", "2")))
	store := openAsPull(t, actions)
	review, found, err := state.GetNote[map[string]any](t.Context(), store, "pulls", "reviews", strconv.Itoa(source))
	require.NoError(t, err)
	require.True(t, found)
	review["head"] = w.head(target)
	require.NoError(t, state.PutNote(t.Context(), store, review, "pulls", "reviews", strconv.Itoa(target)))

	w.merge(target)
	w.requireDisk(files{"a": "1"})
	w.say(target, "/apply")
	w.requireApplied(files{"a": "2"})
}

func TestATurnThatAPullRequestKeepsStallsNoMerge(t *testing.T) {
	w, actions := newActed(t)
	ready := w.propose(stack("app", file("a", "1")))
	var stuck int
	w.unannounced(func() { stuck = w.open(stack("other", file("b", "1"))) })

	var job *rig.Job
	turn := []string{"pulls", "turns", "pull request-" + strconv.Itoa(stuck)}
	require.NoError(t, openAsPull(t, actions).InTurn(t.Context(), turn, func(context.Context) error {
		// The sweep comes to the pull requests after the default branch and the comments.
		comments := func() int { return len(w.github.Requests().Matching("GET", "issues/comments")) }
		before := comments()
		job = actions.Start(actions.Dispatch(false))
		job.WaitUntil(func() bool { return comments() > before })
		// GitHub starts no other job of the workflow while that one runs.
		w.unannounced(func() { w.writer.Merge(ready, fakegithub.Squash) })
		job.WaitUntil(func() bool { return len(w.repo.BotComments(ready)) > 1 })
		return nil
	}))
	require.Zero(t, job.Wait().Status)
	w.requireSaid(stuck, "1 to create")
	w.requireApplied(files{"a": "1"})
}
