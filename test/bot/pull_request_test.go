package bot

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestOneCommentAndOneCheckAreKeptUpToDate(t *testing.T) {
	w := newWorld(t)
	var pull int
	require.LessOrEqual(t, w.writesDuring(func() { pull = w.open(stack("app", file("a", "1"))) }), 4)
	w.requireCheck(w.head(pull), "success", "1 to create")
	w.requireSaid(pull, "1 to create")

	require.LessOrEqual(t, w.writesDuring(func() { w.amend(pull, stack("app", file("a", "1"), file("b", "2"))) }), 4)
	w.requireCheck(w.head(pull), "success", "2 to create")
	w.requireSaid(pull, "2 to create")

	// A job simulates for the sake of its outputs, and ends by writing the check.
	allowed := map[bool]int{true: 1}[throughAction]
	require.Equal(t, allowed, w.writesDuring(func() { w.writer.Retitle(pull, "Another title") }))

	w.amend(pull, fakegithub.Remove("app.pkl"), files{"README.md": "only words\n"})
	w.settle()
	w.requireCheck(w.head(pull), "success", "No changes")
	w.requireSaid(pull, "No changes")
	require.Len(t, w.repo.BotComments(pull), 1)
	w.requireDisk(files{})
}

func TestAPullRequestThatChangesNoStackGetsNoComment(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	w.byHand("a", "drift that is not this pull request's business")

	pull := w.propose(files{"README.md": "only words\n"})
	w.requireCheck(w.head(pull), "success")
	w.merge(pull)
	w.requireCheck(main, "success")
	require.Empty(t, w.repo.Comments(pull))
}

func TestACopiedMarkerIsNotTheBotsComment(t *testing.T) {
	w := newWorld(t)
	const forged = "<!-- trueup:simulation -->\nNo changes"
	var pull int
	w.atOnce(func() {
		pull = w.open(stack("app", file("a", "1")))
		w.writer.Comment(pull, forged)
	})
	w.requireSaid(pull, "1 to create")
	require.Equal(t, forged, w.repo.Comments(pull)[0].Body)
}

func TestTheHeadIsMergedIntoTheCurrentBase(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", holding("a", `read("a.txt").text`)), files{"a.txt": "1"})
	w.writer.Commit("behind", "Change", files{"a.txt": "2"})
	w.writer.Commit("against", "Change", stack("app", file("c", "3")))
	w.deploy(stack("app", holding("a", `read("a.txt").text`), file("b", "new on the base")))

	behind, against := w.writer.OpenPull("behind", "Behind"), w.writer.OpenPull("against", "Against")
	w.settle()
	require.Equal(t, "1 to update", w.requireCheck(w.head(behind), "success").Title)
	w.requireCheck(w.head(against), "failure", "conflict", "app.pkl")
}

func TestOnlyAPullRequestIntoTheDefaultBranchIsSimulated(t *testing.T) {
	w := newWorld(t)
	w.writer.Commit("release", "Start a release", files{"VERSION": "1"})
	w.writer.Commit("topic", "Change", stack("app", file("a", "1")))
	pull := w.writer.OpenPullInto("release", "topic", "Change")
	w.settle()
	w.requireCheck(w.head(pull), "neutral", "default branch")
	require.Empty(t, w.repo.Comments(pull))

	w.writer.Retarget(pull, main)
	w.settle()
	require.Equal(t, "1 to create", w.ruling(w.head(pull)).Title)

	w.writer.Retarget(pull, "release")
	w.settle()
	w.requireSaid(pull, "default branch")
	w.merge(pull)
	w.requireDisk(files{})
}

func TestBadCodeFailsTheCheckWithItsCauseAndPlace(t *testing.T) {
	w := newWorld(t, "TRUEUP_EVAL_TIMEOUT=8s")
	w.deploy(stack("app", file("precious", "1")))
	outside := filepath.Join(t.TempDir(), "outside.txt")
	require.NoError(t, os.WriteFile(outside, []byte("not for Pkl"), 0o600))

	cases := []struct {
		code, cause string
		// unplaced is set for a fault that no one line has.
		unplaced bool
	}{
		{code: holding("x", "nowhere"), cause: "nowhere"},
		{code: `local a: fs.Directory = new { label = "a"; name = "a"; directory = b.res.path }; ` +
			`local b: fs.Directory = new { label = "b"; name = "b"; directory = a.res.path }; a; b`, cause: "cycle"},
		{code: holding("x", `new fs.Directory { label = "ghost"; name = "g" }.res.path`), cause: "ghost"},
		{code: file("twin", "1") + `; new fs.File { label = "twin"; name = "other"; content = "2" }`, cause: "twin"},
		{code: `new fs.EnvFile { label = "e"; name = "e"; variables { new { key = "PORT"; value = "1" }; new { key = "PORT"; value = "2" } } }`, cause: "PORT"},
		{code: holding("x", `read(`+strconv.Quote("file://"+outside)+`).text`), cause: "outside.txt"},
		{code: holding("x", `read("link.txt").text`), cause: "link.txt"},
		{code: holding("x", `read(".git/config").text`), cause: ".git/config"},
		{code: holding("x", `read("env:TRUEUP_WEBHOOK_SECRET")`), cause: "env:"},
		{code: holding("x", `IntSeq(0, 9000000000000000).fold(0, (sum, n) -> sum.xor(n)).toString()`), cause: "8s", unplaced: true},
	}
	pulls := make([]int, len(cases))
	for i, c := range cases {
		pulls[i] = w.open(stack("app", c.code), fakegithub.Symlink{Path: "link.txt", Target: outside})
	}
	w.settle()
	for i, c := range cases {
		run := w.requireCheck(w.head(pulls[i]), "failure", c.cause, "app.pkl")
		require.NotContains(t, w.requireSaid(pulls[i]), "not for Pkl")
		if !c.unplaced {
			require.NotEmpty(t, run.Annotations, run.Summary)
			require.Equal(t, []any{"app.pkl", 8}, []any{run.Annotations[0].Path, run.Annotations[0].StartLine}, run.Summary)
		}
	}
	w.requireDisk(files{"precious": "1"})
}

func TestAnApplyBringsOpenPullRequestsOnItsStacksUpToDate(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", holding("a", `read("left").text + read("right").text`)), files{"left": "old-", "right": "one"})
	sameStack, otherStack := w.propose(files{"right": "two"}), w.propose(stack("db", file("d", "1")))
	w.requireSaid(sameStack, "old-two")
	lookedAt := func() int { return len(w.github.Requests().Matching("", "/pulls/"+strconv.Itoa(otherStack))) }
	before := lookedAt()

	w.deploy(files{"left": "new-"})
	w.requireSaid(sameStack, "new-two")
	require.Equal(t, before, lookedAt())
	w.merge(sameStack)
	w.requireApplied(files{"a": "new-two"})
}

func TestASimulateThatComesBeforeAForksCommitWasSeenIsAnswered(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	fork := w.repo.AddUser("stranger", fakegithub.None).Fork()
	fork.Commit("topic", "Change", stack("app", file("a", "1")))
	var pull int
	w.unannounced(func() { pull = fork.OpenPull("topic", "Change") })
	w.say(pull, "/simulate")
	w.requireSaid(pull, "fork", "/simulate")
	w.say(pull, "/simulate")
	w.requireSaid(pull, "1 to create")
}

func TestAForkIsSimulatedOnlyAtACommitThatAWriterAskedFor(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	stranger := w.repo.AddUser("stranger", fakegithub.None)
	fork := stranger.Fork()
	fork.Commit("topic", "Change", stack("app", file("a", "1")))
	pull := fork.OpenPull("topic", "Change")
	w.settle()
	waiting := w.requireCheck(w.head(pull), "action_required", "/simulate")

	stranger.Comment(pull, "/simulate")
	w.writer.Rerequest(waiting.ID)
	w.settle()
	w.requireCheck(w.head(pull), "action_required")

	w.say(pull, "/simulate")
	w.requireCheck(w.head(pull), "success", "1 to create")

	w.atOnce(func() {
		w.writer.Comment(pull, "/simulate")
		fork.Commit("topic", "Slip something in", stack("app", file("a", "2")))
	})
	w.requireCheck(w.head(pull), "action_required")
	w.requireSaid(pull, "fork")

	w.say(pull, "/simulate")
	w.merge(pull)
	w.requireApplied(files{"a": "2"})
}
