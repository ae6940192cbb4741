package bot

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// ruling returns the run that a branch rule goes by: the commit's newest, whichever pull request it was made for.
func (w *world) ruling(ref string) fakegithub.CheckRun {
	w.t.Helper()
	runs := w.repo.CheckRuns(ref)
	require.NotEmpty(w.t, runs)
	return runs[len(runs)-1]
}

func TestAPullRequestIntoAnotherBranchHidesNoFailure(t *testing.T) {
	w := newWorld(t)
	w.writer.Commit("release", "Start a release", files{"VERSION": "1"})
	pull := w.propose(stack("app", holding("a", "nowhere")))
	w.writer.OpenPullInto("release", w.repo.Pull(pull).HeadBranch, "Backport")
	w.settle()
	require.Equal(t, "failure", w.ruling(w.head(pull)).Conclusion)
}

func TestARetargetedPullRequestDoesNotPassUntilItIsSimulated(t *testing.T) {
	w := newWorld(t)
	w.writer.Commit("below", "Change", files{"VERSION": "1"})
	w.writer.Commit("above", "Change", stack("app", file("a", "1")))
	pull := w.writer.OpenPullInto("below", "above", "Change")
	w.settle()

	w.github.Fail(fakegithub.Fault{Path: "/info/refs", Status: http.StatusInternalServerError, Times: 100})
	w.writer.Retarget(pull, main)
	w.settle()
	require.Equal(t, "failure", w.ruling(w.head(pull)).Conclusion)

	w.github.ClearFaults()
	w.sweep()
	require.Equal(t, "success", w.ruling(w.head(pull)).Conclusion)
}

func TestARerunEndsEvenIfItsResultIsTheSame(t *testing.T) {
	w := newWorld(t)
	pull := w.propose(stack("app", holding("a", "nowhere")))
	for _, ref := range []string{w.head(pull), main} {
		before := w.ruling(ref)
		w.writer.Rerequest(before.ID)
		w.settle()
		require.False(t, w.repo.SuiteIsQueued(ref), ref)
		require.Equal(t, before, w.ruling(ref))
	}
}

func TestRerunningAllChecksSimulatesAgain(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	pull := w.propose(stack("app", file("a", "1"), file("b", "1")))
	w.byHand("a", "by hand")
	w.writer.RerequestSuite(w.repo.Pull(pull).HeadBranch)
	w.writer.RerequestSuite(main)
	w.settle()
	w.requireCheck(w.head(pull), "action_required")
	require.False(t, w.repo.SuiteIsQueued(main))
}
