package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func reconciling(code files) files {
	return files{"app.pkl": strings.Replace(code["app.pkl"], `label = "app"`, `label = "app"; autoReconcile = true`, 1)}
}

func TestTheScheduleFindsDrift(t *testing.T) {
	w, service := newServed(t)
	w.deploy(twoFiles("1", "1"))
	w.byHand("a", "2")
	w.sweep()
	require.Empty(t, w.openDriftPulls(), "an interval of zero is never")

	service.Stop()
	service.Args = []string{"--drift-interval", "2s"}
	service.Start()
	service.WaitUntil("the drift has a pull request", func() bool { return len(w.openDriftPulls()) == 1 })
	w.byHand("a", "1")
	service.WaitUntil("a later check closes it", func() bool { return len(w.openDriftPulls()) == 0 })
}

func TestARestartNeitherSkipsNorRepeatsACheck(t *testing.T) {
	w, service := newServed(t)
	w.deploy(twoFiles("1", "1"))
	service.Args = []string{"--drift-interval", "876000h"}
	w.sweep()
	require.Contains(t, w.statusIssue().Body, "Last drift check")

	w.byHand("a", "2")
	require.Zero(t, w.writesDuring(w.sweep))
}

func TestTheStatusIssueShowsCommitsHoldsAndFailedChecks(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")), stack("unreadable", file("b", "1")), stack("waiting", file("c", "1")))
	applied := w.repo.Head(main)[:7]
	w.push(stack("waiting", file("c", "2")))
	require.Contains(t, w.statusIssue().Body, fmt.Sprintf("| `waiting` | `%s` | ⏸️ **held**: see below | not checked |", applied))

	w.byHand("a", "2")
	unreadable := filepath.Join(w.LocalRoot(w.repo), "b")
	require.NoError(t, os.Remove(unreadable))
	require.NoError(t, os.Symlink("b", unreadable))
	w.checkDrift()
	status := w.statusIssue().Body
	require.Contains(t, status, fmt.Sprintf("| `app` | `%s` | nothing waits | ⚠️ **1 change**: #%d |", applied, w.onlyDriftPull().Number))
	require.Contains(t, status, "nothing waits | ❌ **check failed** |")
	require.Contains(t, status, "- `unreadable`: ")
}

func TestDriftIsCountedWhileTheCodeIsBroken(t *testing.T) {
	w := newWorld(t)
	w.deploy(twoFiles("1", "1"))
	w.push(stack("app", holding("a", "missing")))
	w.byHand("a", "2")
	w.checkDrift()
	require.Contains(t, w.statusIssue().Body, "**1 change**; ❌ **check failed**")
	require.Contains(t, w.statusIssue().Body, "could not be simulated")
}

func TestAutoReconcilePutsChangesBackAndSaysSoEachTime(t *testing.T) {
	w := newWorld(t)
	w.deploy(reconciling(twoFiles("1", "1")))
	for times := range 2 {
		w.byHand("a", "by hand")
		w.checkDrift()
		w.requireSaid(w.statusIssue().Number, "Auto-reconcile put `app` back", "by hand")
		require.Len(t, w.repo.BotComments(w.statusIssue().Number), times+1)
	}
	w.requireNoDrift(files{"a": "1", "b": "1"})
	require.Len(t, w.repo.Pulls(), 1)
}

func TestAutoReconcileFreesThePullRequestsThatTheDriftStopped(t *testing.T) {
	w := newWorld(t)
	w.deploy(reconciling(twoFiles("1", "1")))
	w.byHand("a", "2")
	pull := w.propose(reconciling(twoFiles("1", "2")))
	w.requireCheck(w.head(pull), "action_required")
	w.checkDrift()
	w.requireCheck(w.head(pull), "success")
}

func TestAutoReconcileLeavesAHeldStackToAPullRequest(t *testing.T) {
	w := newWorld(t)
	w.deploy(reconciling(twoFiles("1", "1")))
	w.push(reconciling(twoFiles("1", "unreviewed")))
	w.byHand("a", "2")
	w.checkDrift()
	w.onlyDriftPull()
	w.requireDisk(files{"a": "2", "b": "1"})
}

func TestANewSecretValueWaitsForApply(t *testing.T) {
	w := newWorld(t, "TRUEUP_SECRET_TOKEN=first-value")
	w.deploy(stack("app", holding("a", `formae.secret("TOKEN")`)))
	w.setVariables("TRUEUP_SECRET_TOKEN=second-value")
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())
	said := w.requireSaid(w.statusIssue().Number, "/apply")
	require.NotContains(t, said+w.statusIssue().Body, "second-value")
	w.requireDisk(files{"a": "first-value"})

	w.say(w.statusIssue().Number, "/apply")
	w.requireNoDrift(files{"a": "second-value"})
}
