package bot

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// newDrifted returns a world whose stack app has the files a and b, with a changed by hand, and its drift pull request.
func newDrifted(t *testing.T) (*world, fakegithub.Pull) {
	w := newWorld(t)
	w.deploy(twoFiles("1", "1"))
	w.byHand("a", "2")
	w.checkDrift()
	return w, w.onlyDriftPull()
}

// twoFiles keeps its files' lines apart, so that git can merge a change to each.
func twoFiles(a, b string) files { return stack("app", file("a", a), "", "", file("b", b)) }

func (w *world) checkDrift() {
	w.CheckDrift()
	w.settle()
}

func (w *world) openDriftPulls() []fakegithub.Pull {
	return slices.DeleteFunc(w.repo.Pulls(), func(p fakegithub.Pull) bool { return !p.Open || !isBot(p.Author) })
}

func (w *world) onlyDriftPull() fakegithub.Pull {
	w.t.Helper()
	pulls := w.openDriftPulls()
	require.Len(w.t, pulls, 1, w.repo.Issues())
	return pulls[0]
}

// offered returns the command that a drift pull request's description offers for the file a.
func (w *world) offered(pull int) string {
	w.t.Helper()
	body := w.repo.Pull(pull).Body
	match := regexp.MustCompile("/a`.*`(/\\w+ \\w+)`").FindStringSubmatch(body)
	require.NotNil(w.t, match, body)
	return match[1]
}

func (w *world) requireProposed(pull int, want files) {
	w.t.Helper()
	require.Equal(w.t, want["app.pkl"], w.repo.Files(w.head(pull))["app.pkl"])
	w.requireCheck(w.head(pull), "success")
}

func (w *world) requireNoDrift(want files) {
	w.t.Helper()
	w.requireApplied(want)
	w.checkDrift()
	require.Empty(w.t, w.openDriftPulls())
	require.Contains(w.t, w.statusIssue().Body, "nothing waits | ✅ none")
}

func TestMergingADriftPullRequestAbsorbs(t *testing.T) {
	w, pull := newDrifted(t)
	w.requireProposed(pull.Number, twoFiles("2", "1"))
	require.Contains(t, pull.Body, "keeps 1 change")
	require.Contains(t, w.statusIssue().Body, fmt.Sprintf("**1 change**: #%d", pull.Number))

	// All that an unchanged check may write is its time.
	require.LessOrEqual(t, w.writesDuring(w.checkDrift), 1)
	require.Equal(t, pull, w.onlyDriftPull())
	require.Zero(t, w.writesDuring(w.sweep))

	w.merge(pull.Number)
	require.Len(t, w.repo.Pulls(), 2)
	w.requireNoDrift(files{"a": "2", "b": "1"})
}

func TestARevertTakesItsEditOutAndAnAbsorbPutsItBack(t *testing.T) {
	w, pull := newDrifted(t)
	w.say(pull.Number, w.offered(pull.Number))
	w.requireProposed(pull.Number, twoFiles("1", "1"))
	w.say(pull.Number, w.offered(pull.Number))
	w.requireProposed(pull.Number, twoFiles("2", "1"))

	w.say(pull.Number, "/revert")
	require.Contains(t, w.onlyDriftPull().Body, "reverts 1 change")
	w.requireDisk(files{"a": "2", "b": "1"})
	w.merge(pull.Number)
	w.requireNoDrift(files{"a": "1", "b": "1"})
}

func TestADriftPullRequestFollowsTheDriftAndClosesWithIt(t *testing.T) {
	w, pull := newDrifted(t)
	w.byHand("a", "3")
	w.byHand("b", "4")
	w.checkDrift()
	w.requireProposed(pull.Number, twoFiles("3", "4"))
	require.Contains(t, w.onlyDriftPull().Body, "2 changes")

	w.byHand("a", "1")
	w.byHand("b", "1")
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())
	w.requireSaid(pull.Number, "Nothing left to settle")

	w.byHand("a", "2")
	w.checkDrift()
	w.requireProposed(w.onlyDriftPull().Number, twoFiles("2", "1"))
}

func TestADriftPullRequestMovesOnlyWhenItsBaseConflicts(t *testing.T) {
	w, pull := newDrifted(t)
	w.push(files{"README.md": "news\n"})
	require.Equal(t, pull.HeadSHA, w.head(pull.Number))

	commented := func(content string) files {
		return stack("app", file("a", content)+" // first", "", "", file("b", "1"))
	}
	w.push(commented("1"))
	w.requireProposed(pull.Number, commented("2"))
	w.merge(pull.Number)
	w.requireNoDrift(files{"a": "2", "b": "1"})
}

func TestPeoplesCommitsStayOnADriftPullRequest(t *testing.T) {
	w, pull := newDrifted(t)
	w.amend(pull.Number, files{"NOTES.md": "why\n"})
	theirs := w.head(pull.Number)
	w.checkDrift()
	require.Equal(t, theirs, w.head(pull.Number))

	w.byHand("b", "2")
	w.checkDrift()
	w.requireProposed(pull.Number, twoFiles("2", "2"))
	require.Equal(t, theirs, w.repo.Head(w.head(pull.Number)+"~2"))
	w.say(pull.Number, w.offered(pull.Number))
	w.requireProposed(pull.Number, twoFiles("1", "2"))

	w.merge(pull.Number)
	require.Equal(t, "why\n", w.repo.Files(main)["NOTES.md"])
	w.requireNoDrift(files{"a": "1", "b": "2"})
}

func TestAClosedDriftPullRequestComesBackOnlyForNewDrift(t *testing.T) {
	w, pull := newDrifted(t)
	w.amend(pull.Number, files{"NOTES.md": "why\n"})
	theirs := w.head(pull.Number)
	w.writer.Close(pull.Number)
	w.settle()
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())
	require.Contains(t, w.statusIssue().Body, "closed unmerged")

	w.say(w.statusIssue().Number, "/absorb")
	w.writer.Close(w.onlyDriftPull().Number)

	w.byHand("b", "2")
	w.checkDrift()
	w.requireProposed(w.onlyDriftPull().Number, twoFiles("2", "2"))
	require.Equal(t, theirs, w.repo.Head(pull.HeadBranch))
}

func TestAPersonsPullRequestIsNeverTakenForADriftPullRequest(t *testing.T) {
	w, first := newDrifted(t)
	w.byHand("a", "1")
	w.checkDrift()
	nextBranch := fmt.Sprint(strings.TrimSuffix(first.HeadBranch, "0"), first.Number)
	theirs := w.writer.Commit(nextBranch, "Mine", files{"NOTES.md": "mine\n"})
	mine := w.writer.OpenPull(nextBranch, first.Title)

	w.byHand("a", "2")
	w.checkDrift()
	w.requireProposed(w.onlyDriftPull().Number, twoFiles("2", "1"))
	require.Equal(t, theirs, w.head(mine))
}

func TestEachStackHasItsOwnPullRequestAndOutsideTextStaysText(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("App", file("a", "1")), stack("app", file("b", "1")))
	w.byHand("a", "@everyone | `x`\n/apply \\(read(\"env:X\"))")
	w.byHand("b", strings.Repeat("long ", 20_000))
	w.checkDrift()
	pulls := w.openDriftPulls()
	require.Len(t, pulls, 2)
	require.NotEqual(t, pulls[0].HeadBranch, pulls[1].HeadBranch)
	require.NotContains(t, pulls[0].Body, "\n/apply")
	require.Less(t, len(pulls[1].Body), 2000)

	disk := w.Disk(w.repo)
	w.merge(pulls[0].Number)
	w.merge(pulls[1].Number)
	w.requireNoDrift(disk)
}

func TestARefusedDriftPullRequestIsReportedAndTriedAgain(t *testing.T) {
	w := newWorld(t)
	w.deploy(twoFiles("1", "1"))
	w.byHand("a", "2")
	w.github.Fail(fakegithub.Fault{Method: "POST", Path: "/pulls", Status: http.StatusUnprocessableEntity, Times: 100})
	w.checkDrift()
	require.Contains(t, w.statusIssue().Body, "opening a pull request")

	w.github.ClearFaults()
	w.sweep()
	w.requireProposed(w.onlyDriftPull().Number, twoFiles("2", "1"))
	require.NotContains(t, w.statusIssue().Body, "failed")
}

func TestAMergedDriftPullRequestIsNotOpenedAgainBeforeItsApply(t *testing.T) {
	w, pull := newDrifted(t)
	w.say(pull.Number, "/revert")
	w.unannounced(func() { w.writer.Merge(pull.Number, fakegithub.Squash) })
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())

	w.sweep()
	w.requireNoDrift(files{"a": "1", "b": "1"})
}

func TestDriftThatAHeldMergeHasDecidedGetsNoPullRequest(t *testing.T) {
	w, pull := newDrifted(t)
	w.say(pull.Number, "/revert")
	w.atOnce(func() {
		w.amend(pull.Number, twoFiles("1", "unseen"))
		w.writer.Merge(pull.Number, fakegithub.Squash)
	})
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())
	require.Contains(t, w.statusIssue().Body, fmt.Sprintf("**held**: see #%d", pull.Number))

	w.say(pull.Number, "/apply")
	w.requireNoDrift(files{"a": "1", "b": "unseen"})
}

func TestAPatchNeedsADriftPullRequestOnlyOnceItsOwnIsClosed(t *testing.T) {
	w := newWorld(t)
	w.deploy(twoFiles("1", "1"))
	fix := w.propose(twoFiles("2", "1"))
	w.repo.AddUser("admin", fakegithub.Admin).Comment(fix, "/patch")
	w.settle()
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())
	require.Contains(t, w.statusIssue().Body, fmt.Sprintf("**1 change**: #%d", fix))

	w.writer.Close(fix)
	w.settle()
	w.requireProposed(w.onlyDriftPull().Number, twoFiles("2", "1"))
}

func TestAChangeThatCannotBeEditedGetsGuidanceAndStopsTheMerge(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", `local a = `+file("a", "1"), "a", holding("b", "a.res.path")))
	before := w.Disk(w.repo)
	require.NoError(t, os.Remove(filepath.Join(w.LocalRoot(w.repo), "a")))
	w.checkDrift()
	pull := w.onlyDriftPull()
	require.Contains(t, pull.Body, "To edit by hand")
	require.Contains(t, pull.Body, "Nothing is applied yet")
	w.requireCheck(pull.HeadSHA, "action_required")

	w.say(pull.Number, w.offered(pull.Number))
	w.merge(pull.Number)
	w.requireNoDrift(before)
}

func TestAHandMadeChangeToASecretIsNeverShownAndCanBeReverted(t *testing.T) {
	w := newWorld(t, "TRUEUP_SECRET_TOKEN=first-value")
	w.deploy(stack("app", holding("a", `formae.secret("TOKEN")`)))
	w.byHand("a", "second-value")
	w.checkDrift()
	pull := w.onlyDriftPull().Number
	require.NotContains(t, fmt.Sprint(w.repo.Pull(pull), w.repo.Files(w.head(pull)), w.repo.Comments(pull), w.Log()), "-value")

	w.requireCheck(w.head(pull), "action_required", "Drift in 1 secret needs a decision")

	w.say(pull, w.offered(pull))
	w.requireCheck(w.head(pull), "success", "1 secret to revert after the merge")
	w.merge(pull)
	// A pull request's simulation cannot compare secrets, so the operation is first shown after the merge.
	w.requireSaid(pull, "held", "1 to update")
	w.say(pull, "/apply")
	w.requireNoDrift(files{"a": "first-value"})
}
