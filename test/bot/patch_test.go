package bot

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// emergency returns a pull request that mends a, adds n and drops old.
func (w *world) emergency() int {
	w.t.Helper()
	w.deploy(stack("app", file("a", "broken"), file("old", "1")))
	return w.propose(stack("app", file("a", "fixed"), file("n", "1")))
}

func (w *world) admin() *fakegithub.Person { return w.repo.AddUser("admin", fakegithub.Admin) }

func (w *world) patch(pull int) {
	w.admin().Comment(pull, "/patch")
	w.settle()
}

func TestAPatchFixesProductionAndMergingAbsorbsIt(t *testing.T) {
	w := newWorld(t)
	pull := w.emergency()
	w.patch(pull)
	w.requireSaid(pull, "Patched: 1 created, 1 updated", "Left for the merge: its deletion")
	w.requireDisk(files{"a": "fixed", "n": "1", "old": "1"})
	w.requireCheck(w.head(pull), "success", "1 to delete", "absorbed: the code matches")

	w.patch(pull)
	w.requireSaid(pull, "Nothing to patch")
	w.merge(pull)
	w.requireApplied(files{"a": "fixed", "n": "1"})
	w.CheckDrift()
	w.settle()
	require.Empty(t, w.pullsOfTheBot())
}

func TestClosingAPatchedPullRequestBringsADriftPullRequest(t *testing.T) {
	w := newWorld(t)
	pull := w.emergency()
	w.patch(pull)
	w.writer.Close(pull)
	w.settle()
	drift := w.requireDriftPull()
	require.Contains(t, w.repo.Files(w.head(drift))["app.pkl"], file("a", "fixed"))

	w.say(drift, "/revert n")
	w.requireCheck(w.head(drift), "success", "[!CAUTION]", "1 resource will be destroyed")
	w.merge(drift)
	w.requireApplied(files{"a": "fixed", "old": "1"})
}

func TestAPatchIsRefusedUnlessAnAdminSawWhatItDoes(t *testing.T) {
	w := newWorld(t)
	pull := w.emergency()
	w.say(pull, "/patch")
	w.requireSaid(pull, "needs admin permission")
	w.admin().Comment(pull, "/patch a")
	w.settle()
	w.requireSaid(pull, "takes nothing after it")

	const unseen = "covers only the commit, the changes and the drift"
	w.atOnce(func() {
		w.admin().Comment(pull, "/patch")
		w.amend(pull, stack("app", file("a", "swapped"), file("old", "1")))
	})
	w.requireSaid(pull, unseen)

	// This one is read late, when a commit has been shown that its author never saw.
	w.unannounced(func() { w.admin().Comment(pull, "/patch") })
	w.amend(pull, stack("app", file("a", "swapped again"), file("old", "1")))
	w.settle()
	said := len(w.repo.BotComments(pull))
	w.sweep()
	require.Len(t, w.repo.BotComments(pull), said+1)
	w.requireSaid(pull, unseen)
	w.requireDisk(files{"a": "broken", "old": "1"})

	w.byHand("a", "a colleague's fix")
	w.patch(pull)
	w.requireSaid(pull, unseen)
	w.requireDisk(files{"a": "a colleague's fix", "old": "1"})
	w.requireCheck(w.head(pull), "action_required", "a colleague's fix")

	w.byHand("old", "none of its business")
	w.patch(pull)
	w.requireDisk(files{"a": "swapped again", "old": "none of its business"})
}

func TestAForkAReplacementAndAMergedPullRequestAreNotPatched(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	merged := w.deploy(stack("app", file("a", "1")))
	w.patch(merged)
	w.requireSaid(merged, "only while a pull request into the default branch is open")

	outsider := w.repo.AddUser("outsider", fakegithub.None).Fork()
	outsider.Commit("fix", "Fix", stack("app", file("a", "2")))
	fork := outsider.OpenPull("fix", "Fix")
	w.settle()
	w.say(fork, "/simulate")
	w.patch(fork)
	w.requireSaid(fork, "from a fork is never patched")

	moved := w.propose(stack("app", `new fs.File { label = "a"; name = "b"; content = "1" }`))
	w.patch(moved)
	w.requireSaid(moved, "/patch could not be carried out", "replace")
	w.requireDisk(files{"a": "1"})
}

func TestAPatchAddsAStackOnlyOnATargetThatIsMerged(t *testing.T) {
	w := newWorld(t)
	pull := w.propose(stack("db", file("d", "1")))
	w.patch(pull)
	w.requireSaid(pull, "whose settings have not been merged")

	w.deploy(stack("app", file("a", "1")))
	w.patch(pull)
	w.requireSaid(pull, "Patched: 1 created")
	w.merge(pull)
	w.requireApplied(files{"a": "1", "d": "1"})
}

func TestAPatchRunsOnceThroughAKill(t *testing.T) {
	w, service := newServed(t)
	pull := w.emergency()
	w.github.Fail(fakegithub.Fault{
		Method: "POST", Path: fmt.Sprintf("/issues/%d/comments", pull), Status: http.StatusTooManyRequests, RetryAfter: time.Hour,
	})
	w.admin().Comment(pull, "/patch")
	service.WaitUntil("its answer is rate-limited", func() bool { return strings.Contains(service.Log(), waiting) })
	service.Kill()
	w.byHand("a", "changed since")
	service.Start()
	w.settle()
	w.requireSaid(pull, "Patched: 1 created, 1 updated")
	w.sweep()
	require.Len(t, w.repo.BotComments(pull), 2)
	w.requireDisk(files{"a": "changed since", "n": "1", "old": "1"})
}

func TestAKilledPatchResumesByItself(t *testing.T) {
	w, service := newServed(t)
	w.deploy(stack("app", `new fs.File { label = "f0"; name = "0"; content = "x" }`))
	pull, want := startLong(w, service, func(pull int) { w.admin().Comment(pull, "/patch") })
	service.Kill()
	t.Log("files at the kill:", len(w.Disk(w.repo)))
	service.Start()
	w.settle()
	w.requireDisk(want)
	w.merge(pull)
	w.requireApplied(want)
}
