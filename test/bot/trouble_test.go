package bot

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

func TestTheSweepRepairsLostWebhooks(t *testing.T) {
	w := newWorld(t)
	var pull int
	w.unannounced(func() { pull = w.open(stack("app", file("a", "1"))) })
	w.sweep()
	w.requireCheck(w.head(pull), "success", "1 to create")

	w.unannounced(func() { w.writer.Merge(pull, fakegithub.MergeCommit) })
	w.sweep()
	w.requireApplied(files{"a": "1"})

	w.push(stack("app", file("a", "2")))
	w.unannounced(func() { w.writer.Comment(w.statusIssue().Number, "/apply") })
	w.sweep()
	w.requireApplied(files{"a": "2"})
}

func TestThePeriodicSweepCostsNoQuotaWhenNothingChanged(t *testing.T) {
	w, service := newServed(t, "--sweep-interval", "700ms")
	var pull int
	w.unannounced(func() { pull = w.open(stack("app", file("a", "1"))) })
	service.WaitForCheck(w.repo, w.head(pull))
	threeSweeps := func() fakegithub.Requests {
		before := len(w.github.Requests())
		since := func() fakegithub.Requests { return w.github.Requests()[before:] }
		service.WaitUntil("it has swept", func() bool { return len(since().Matching("GET", "/issues/comments")) >= 3 })
		return since().Matching("", "/api/")
	}

	threeSweeps()
	for _, request := range threeSweeps() {
		require.Equal(t, http.StatusNotModified, request.Status, request)
	}
}

func TestGitHubsHiccupsAreRiddenOut(t *testing.T) {
	w := newWorld(t)
	w.github.Fail(fakegithub.Fault{Method: "GET", Path: "/pulls/1", Status: http.StatusNotFound})
	w.github.Fail(fakegithub.Fault{Method: "POST", Path: "/comments", Status: http.StatusForbidden, RetryAfter: time.Second})
	w.github.Fail(fakegithub.Fault{Method: "PATCH", Path: "/check-runs", Status: http.StatusTooManyRequests, RetryAfter: time.Second})
	pull := w.propose(stack("app", file("a", "1")))
	w.requireCheck(w.head(pull), "success")

	w.github.ExpireTokens()
	w.github.Fail(fakegithub.Fault{Method: "POST", Path: "/comments", Status: http.StatusBadGateway, Performed: true})
	w.merge(pull)
	require.Len(t, w.repo.BotComments(pull), 2, "a comment whose answer was lost is not written again")
	w.requireApplied(files{"a": "1"})
}

func TestACheckEndsWithTheCauseWhenGitIsDown(t *testing.T) {
	w := newWorld(t)
	w.github.Fail(fakegithub.Fault{Path: "/info/refs", Status: http.StatusInternalServerError, Times: 100})
	w.writer.Commit(main, "Push", files{"README.md": "more\n"})
	pull := w.propose(stack("app", file("a", "1")))
	w.requireCheck(w.head(pull), "failure", "git fetch")
	w.requireCheck(main, "failure", "git fetch")

	w.github.ClearFaults()
	w.sweep()
	w.requireCheck(w.head(pull), "success")
	w.requireCheck(main, "success")
}

const waiting = "waiting out a GitHub rate limit"

// limitedAtComment runs a step, and returns when the bot is waiting to write the comment that follows from it.
func limitedAtComment(w *world, service *rig.Service, wait time.Duration, step func()) {
	before := strings.Count(service.Log(), waiting)
	w.github.Fail(fakegithub.Fault{Method: "POST", Path: "/comments", Status: http.StatusTooManyRequests, RetryAfter: wait})
	step()
	service.WaitUntil("it is rate-limited", func() bool { return strings.Count(service.Log(), waiting) > before })
}

func TestAResultIsStoredFirstAndPostedAfterAKill(t *testing.T) {
	w, service := newServed(t)
	var pull int
	limitedAtComment(w, service, time.Hour, func() { pull = w.open(stack("app", file("a", "1"))) })
	service.Kill()
	service.Start()
	w.settle()
	w.requireCheck(w.head(pull), "success", "1 to create")
	require.Equal(t, 1, strings.Count(service.Log(), `"msg":"simulated"`))

	limitedAtComment(w, service, time.Hour, func() { w.writer.Merge(pull, fakegithub.Squash) })
	service.Kill()
	service.Start()
	w.settle()
	w.requireSaid(pull, "Applied: 1 created")
	w.requireApplied(files{"a": "1"})
}

func TestASimulationThatWasNotPostedBeforeTheMergeIsNoReview(t *testing.T) {
	w, service := newServed(t)
	var late, never int
	limitedAtComment(w, service, 3*time.Second, func() { late = w.open(stack("app", file("a", "1"))) })
	w.merge(late)

	limitedAtComment(w, service, time.Hour, func() { never = w.open(stack("db", file("d", "1"))) })
	service.Kill()
	w.writer.Merge(never, fakegithub.Squash)
	service.Start()
	w.settle()

	for _, pull := range []int{late, never} {
		w.requireCheck(w.head(pull), "neutral")
	}
	w.requireCheck(main, "action_required", "2 stacks held", "no simulation of the final commit")
	w.requireDisk(files{})
}

// startLongApply returns when the first of many files exists.
func startLongApply(w *world, service *rig.Service) (pull int, want files) {
	return startLong(w, service, func(pull int) { w.writer.Merge(pull, fakegithub.Squash) })
}

func startLong(w *world, service *rig.Service, start func(pull int)) (pull int, want files) {
	const count = 400
	want = files{}
	for n := range count {
		want[strconv.Itoa(n)] = "x"
	}
	pull = w.propose(stack("app", fmt.Sprintf(
		`for (n in IntSeq(0, %d)) { new fs.File { label = "f\(n)"; name = "\(n)"; content = "x" } }`, count-1)))
	before, _ := os.ReadDir(w.LocalRoot(w.repo))
	start(pull)
	service.WaitUntil("the apply is under way", func() bool {
		made, _ := os.ReadDir(w.LocalRoot(w.repo))
		return len(made) > len(before)
	})
	return pull, want
}

func TestAStoppedApplyResumesByItself(t *testing.T) {
	for name, stop := range map[string]func(*rig.Service){"killed": (*rig.Service).Kill, "interrupted": (*rig.Service).Stop} {
		t.Run(name, func(t *testing.T) {
			w, service := newServed(t, "--drain-timeout", "0s")
			pull, want := startLongApply(w, service)
			stop(service)
			t.Log("files at the stop:", len(w.Disk(w.repo)))
			service.Start()
			w.settle()
			w.requireSaid(pull, "Applied")
			w.requireApplied(want)
		})
	}
}

func TestSIGTERMLetsAnApplyFinish(t *testing.T) {
	w, service := newServed(t, "--drain-timeout", "1m")
	pull, want := startLongApply(w, service)
	service.Stop()
	w.requireSaid(pull, "Applied")
	w.requireDisk(want)
}

func TestTheHeadIsLookedAtAgainAfterAnApply(t *testing.T) {
	w, service := newServed(t)
	first, second := w.propose(stack("app", file("a", "1"))), w.propose(stack("db", file("d", "1")))
	limitedAtComment(w, service, 3*time.Second, func() {
		w.unannounced(func() { w.writer.Merge(first, fakegithub.Squash) })
		w.writer.Comment(first, "/apply")
	})
	w.unannounced(func() { w.writer.Merge(second, fakegithub.Squash) })
	w.settle()
	w.requireApplied(files{"a": "1", "d": "1"})
}

func TestACommitThatIsOvertakenWhileItIsSimulatedIsNotApplied(t *testing.T) {
	w, service := newServed(t)
	pull := w.propose(stack("app", file("a", "overtaken")))
	// The merge flow reads the pull request after it has fetched the head, and is made to wait there.
	w.github.Webhooks.Hold()
	w.writer.Merge(pull, fakegithub.Squash)
	push := slices.DeleteFunc(w.github.Webhooks.Take(), func(d fakegithub.Delivery) bool { return d.Event != "push" })
	w.github.Fail(fakegithub.Fault{Path: "/pulls/1", Status: http.StatusTooManyRequests, RetryAfter: 3 * time.Second})
	w.github.Webhooks.Send(push...)
	service.WaitUntil("it is rate-limited", func() bool { return strings.Contains(service.Log(), waiting) })
	w.writer.Commit(main, "Push", stack("app", file("a", "newer")))
	w.github.Webhooks.Drop()
	w.settle()

	w.requireCheck(main, "action_required", "newer")
	w.requireDisk(files{})
}

func TestAMergeThatGitHubListsLateIsNotTakenForAPush(t *testing.T) {
	w := newWorld(t)
	pull := w.propose(stack("app", file("a", "1")))
	w.github.Webhooks.Hold()
	w.writer.Merge(pull, fakegithub.Squash)
	push := slices.DeleteFunc(w.github.Webhooks.Take(), func(d fakegithub.Delivery) bool { return d.Event != "push" })
	w.github.Webhooks.Release()
	// The list of closed pull requests is, once more, what it was before the merge.
	w.github.Fail(fakegithub.Fault{Method: "GET", Path: "/pulls", Status: http.StatusNotModified})
	w.github.Webhooks.Send(push...)
	w.settle()
	require.Empty(t, w.repo.Issues())
	w.requireApplied(files{"a": "1"})
}

func openState(w *world, service *rig.Service) *state.Store {
	store, err := state.Open(w.t.Context(), service.StateURL, state.Options{Prefix: strconv.FormatInt(w.repo.ID, 10)})
	require.NoError(w.t, err)
	w.t.Cleanup(func() { store.Close() })
	return store
}

func TestAnApplyWaitsForAnotherWriter(t *testing.T) {
	w, service := newServed(t)
	pull := w.propose(stack("app", file("a", "1")))
	run := model.Run{Mode: model.Reconcile, Started: time.Now()}
	other, err := openState(w, service).Begin(t.Context(), model.NewStackState("app"), run)
	require.NoError(t, err)

	w.writer.Merge(pull, fakegithub.Squash)
	service.WaitUntil("it waits", func() bool { return strings.Contains(service.Log(), "waiting for another apply") })
	w.requireDisk(files{})
	run.Result = model.Succeeded
	require.NoError(t, other.End(run))
	w.settle()
	w.requireApplied(files{"a": "1"})
}

func TestAnOutcomeThatCouldNotBeStoredIsReportedFromHistory(t *testing.T) {
	w, service := newServed(t)
	pull := w.propose(stack("app", file("a", "1")))
	// This is the first note that the merge flow needs after an apply.
	store, note := openState(w, service), []string{"bot", "revisions"}
	require.NoError(t, state.PutNote(t.Context(), store, "damaged", note...))
	w.merge(pull)
	w.requireDisk(files{"a": "1"})
	require.Len(t, w.repo.BotComments(pull), 1)

	require.NoError(t, store.DeleteNote(t.Context(), note...))
	w.sweep()
	w.requireSaid(pull, "Applied: 1 created")
	w.requireApplied(files{"a": "1"})
}
