package bot

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

func TestADecisionOutlastsAMergeUnderBrokenRules(t *testing.T) {
	w := newWorld(t)
	pull := w.stopped()
	w.say(pull, "/revert")
	w.atOnce(func() {
		w.writer.Commit(main, "Break", ruled(`stacks {`))
		w.writer.Merge(pull, fakegithub.Squash)
	})
	w.requireCheck(main, "failure", "trueup.pkl")
	w.merge(w.propose(ruled()))
	w.requireApplied(files{"a": "1", "b c": "1", "n": "1"})
}

func TestTheRulesThatMendBrokenOnesJudgeTheDecisionsMergedMeanwhile(t *testing.T) {
	w := newWorld(t)
	pull := w.stopped()
	w.say(pull, "/revert")
	w.atOnce(func() {
		w.writer.Commit(main, "Break", ruled(`stacks {`))
		w.writer.Merge(pull, fakegithub.Squash)
	})
	w.merge(w.propose(ruled(`commands { revert { permission = "admin" } }`)))
	w.requireSaid(pull, "changed outside the code")
	w.requireDisk(files{"a": "hand a", "b c": "hand b"})
}

func TestTheCheckOfACommitThatLeftTheQueueDuringAKillIsEnded(t *testing.T) {
	w, service := newServed(t)
	pull := w.propose(tier("app", "1"))
	w.github.Fail(fakegithub.Fault{Method: "PATCH", Path: "/check-runs", Status: http.StatusTooManyRequests, RetryAfter: time.Hour})
	queued := w.writer.Enqueue(pull)
	service.WaitUntil("its result is rate-limited", func() bool { return strings.Contains(service.Log(), waiting) })
	service.Kill()
	w.requireCheck(queued, "", "Simulating")
	w.writer.DeleteBranch(fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", main, pull, w.repo.Head(main)))
	service.Start()
	w.settle()
	w.requireCheck(queued, "cancelled", "left the merge queue")
}

func TestAPatchHasOtherPullRequestsOnItsStacksSimulatedAgain(t *testing.T) {
	w := newWorld(t)
	w.deploy(twoFiles("1", "1"))
	other, urgent := w.propose(twoFiles("1", "2")), w.propose(twoFiles("2", "1"))
	w.patch(urgent)
	w.requireCheck(w.head(other), "action_required", "set by a patch")
	w.merge(urgent)
	w.requireCheck(w.head(other), "success", "1 to update")
}

func TestAPatchIsRefusedOnStateWithNoMarker(t *testing.T) {
	w, service := prepare(t, infra)
	useBucket(t, service)
	service.Start()
	first := w.propose(tier("app", "1"))
	w.merge(first)
	urgent := w.propose(tier("app", "2"))
	w.patch(urgent)
	w.requireSaid(urgent, "Nothing was patched", "No state was found")
	w.requireDisk(files{})

	w.say(first, "/apply")
	w.patch(urgent)
	w.requireSaid(urgent, "Patched: 1 updated")
	w.merge(urgent)
	w.requireApplied(files{"app": "2"})
}

func TestADriftPullRequestWaitsForItsConflictToBeResolved(t *testing.T) {
	w, pull := newDrifted(t)
	w.amend(pull.Number, files{"README.md": "theirs\n"})
	w.settle()
	w.push(files{"README.md": "ours\n"})
	w.byHand("b", "2")
	w.checkDrift()
	require.Contains(t, w.statusIssue().Body, "conflict with the default branch")
	w.requireCheck(w.head(pull.Number), "failure", "Merge conflict", "README.md")
	require.Equal(t, "theirs\n", w.repo.Files(w.head(pull.Number))["README.md"])
	require.Zero(t, w.writesDuring(w.sweep))

	w.amend(pull.Number, files{"README.md": "ours\n"})
	w.sweep()
	require.NotContains(t, w.statusIssue().Body, "conflict")
	w.requireProposed(pull.Number, twoFiles("2", "2"))
	w.merge(pull.Number)
	w.requireNoDrift(files{"a": "2", "b": "2"})
}

func TestADriftCheckDoesNotTakeAnApplysWorkForDrift(t *testing.T) {
	w, service := newServed(t)
	w.deploy(stack("app", `new fs.File { label = "f0"; name = "0"; content = "before" }`))
	_, want := startLongApply(w, service)
	w.checkDrift()
	w.sweep()
	require.Empty(t, w.pullsOfTheBot())
	w.requireNoDrift(want)
}

// startLongRestore returns once a policy has begun to put back many files, with a pull request that their drift stops.
func startLongRestore(w *world, service *rig.Service) (stopped int, want files) {
	const count = 200
	many := fmt.Sprintf(`for (n in IntSeq(0, %d)) { new fs.File { label = "f\(n)"; name = "\(n)"; content = "x" } }`, count-1)
	w.deploy(reconciling(stack("app", many)))
	want = files{}
	for n := range count {
		want[strconv.Itoa(n)] = "x"
		require.NoError(w.t, os.Remove(filepath.Join(w.LocalRoot(w.repo), strconv.Itoa(n))))
	}
	stopped = w.propose(reconciling(stack("app", many, file("new", "1"))))
	w.requireCheck(w.head(stopped), "action_required")
	w.CheckDrift()
	service.WaitUntil("the policy is at work", func() bool {
		made, _ := os.ReadDir(w.LocalRoot(w.repo))
		return len(made) > 0
	})
	return stopped, want
}

func TestAKilledAutoReconcileIsReportedAndLeavesTheRestToAPullRequest(t *testing.T) {
	w, service := newServed(t)
	stopped, want := startLongRestore(w, service)
	service.Kill()
	service.Start()
	w.settle()
	require.Contains(t, w.repo.BotComments(w.statusIssue().Number)[0].Body, "Auto-reconcile")
	// How much is left depends on when the kill came.
	for _, pull := range w.openDriftPulls() {
		w.say(pull.Number, "/revert")
		w.merge(pull.Number)
	}
	w.requireNoDrift(want)
	w.requireCheck(w.head(stopped), "success", "1 to create")
}

func TestPullRequestsAreFreedByAnAutoReconcileThatIsKilledBeforeItsReport(t *testing.T) {
	w, service := newServed(t)
	w.deploy(reconciling(twoFiles("1", "1")))
	w.byHand("a", "2")
	pull := w.propose(reconciling(twoFiles("1", "2")))
	limitedAtComment(w, service, time.Hour, w.CheckDrift)
	service.Kill()
	service.Start()
	w.settle()
	w.requireSaid(w.statusIssue().Number, "Auto-reconcile put `app` back")
	require.Len(t, w.repo.BotComments(w.statusIssue().Number), 1)
	w.requireCheck(w.head(pull), "success")
}

func TestAFailedAutoReconcileIsReportedOnceAndLeavesTheDriftToAPullRequest(t *testing.T) {
	w := newWorld(t)
	inFolder := `new fs.File { label = "a"; name = "a"; directory = "folder"; content = "1" }`
	folder := filepath.Join(w.LocalRoot(w.repo), "folder")
	require.NoError(t, os.MkdirAll(folder, 0o750))
	w.deploy(reconciling(stack("app", inFolder)))
	require.NoError(t, os.RemoveAll(folder))
	w.checkDrift()
	w.checkDrift()
	w.requireSaid(w.statusIssue().Number, "could not put `app` back", "What failed")
	require.Len(t, w.repo.BotComments(w.statusIssue().Number), 1)

	require.NoError(t, os.Mkdir(folder, 0o750))
	pull := w.onlyDriftPull().Number
	w.say(pull, "/revert")
	w.merge(pull)
	w.requireNoDrift(files{"folder/a": "1"})
}
