package bot

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

func TestEachWayOfMergingApplies(t *testing.T) {
	w := newWorld(t)
	for _, method := range []fakegithub.MergeMethod{fakegithub.MergeCommit, fakegithub.Squash, fakegithub.Rebase} {
		pull := w.open(stack("app", file("a", "draft")))
		w.amend(pull, stack("app", file("a", string(method))))
		w.settle()
		w.writer.Merge(pull, method)
		w.settle()
		w.requireSaid(pull, "Applied")
		w.requireApplied(files{"a": string(method)})
	}
	require.Empty(t, w.repo.Issues())
}

func TestMergesDeliveredInReverseEndOnTheNewerCommitOnce(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", holding("a", `read("a.txt").text`), holding("b", `read("b.txt").text`)), files{"a.txt": "1", "b.txt": "1"})
	first, second := w.propose(files{"a.txt": "2"}), w.propose(files{"b.txt": "2"})

	w.github.Webhooks.Hold()
	older := w.writer.Merge(first, fakegithub.MergeCommit)
	w.writer.Merge(second, fakegithub.Squash)
	deliveries := w.github.Webhooks.Take()
	w.github.Webhooks.Release()
	slices.Reverse(deliveries)
	for _, delivery := range slices.Concat(deliveries, deliveries) {
		w.github.Webhooks.Send(delivery)
		w.settle()
	}

	for _, pull := range []int{first, second} {
		require.Len(t, w.repo.BotComments(pull), 2)
		w.requireSaid(pull, "Applied: 2 updated")
	}
	require.Empty(t, w.repo.CheckRuns(older))
	w.requireApplied(files{"a": "2", "b": "2"})
}

func TestAPlanThatDiffersFromTheReviewedOneIsHeld(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", holding("a", `read("word").text`)), files{"word": "old"})
	reword := w.propose(files{"word": "new"})
	reuse := w.propose(stack("app", holding("a", `read("word").text`), holding("b", `read("word").text`)), stack("db", file("d", "1")))
	w.atOnce(func() {
		w.writer.Merge(reword, fakegithub.Squash)
		w.writer.Merge(reuse, fakegithub.Squash)
	})

	w.requireSaid(reuse, "not the one that was reviewed", "`create` of `app/Local::FS::File/b`", "NOT REVIEWED")
	w.requireCheck(main, "action_required")
	w.requireDisk(files{"a": "old", "d": "1"})
	require.Zero(t, w.writesDuring(w.sweep))

	w.say(reuse, "/apply")
	w.requireSaid(reword, "Applied")
	w.requireApplied(files{"a": "new", "b": "new", "d": "1"})
}

func TestOnlyASimulationOfTheFinalHeadCountsAsAReview(t *testing.T) {
	w := newWorld(t)
	var unseen int
	w.atOnce(func() {
		unseen = w.open(stack("app", file("a", "1")))
		w.writer.Merge(unseen, fakegithub.Squash)
	})
	w.requireSaid(unseen, "no simulation of the final commit")

	amended := w.propose(stack("db", file("d", "1")))
	w.atOnce(func() {
		w.amend(amended, files{"README.md": "one more word\n"})
		w.writer.Merge(amended, fakegithub.Rebase)
	})
	w.requireSaid(amended, "no simulation of the final commit")
	w.requireCheck(main, "action_required")
	w.requireDisk(files{})

	w.say(unseen, "/apply")
	w.requireDisk(files{"a": "1"})
	w.say(amended, "/apply db")
	w.requireApplied(files{"a": "1", "d": "1"})
}

func TestADirectPushIsHeldOnTheStatusIssueWhateverWasReviewedBefore(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	w.deploy(stack("app", file("a", "2")))
	w.deploy(stack("app", file("a", "1")))

	w.push(stack("app", file("a", "2")))
	status := w.statusIssue()
	require.True(t, status.Open)
	w.requireSaid(status.Number, "without a pull request", "/apply")
	w.requireCheck(main, "action_required")
	w.requireDisk(files{"a": "1"})

	w.say(status.Number, "/apply")
	w.requireApplied(files{"a": "2"})
	require.Contains(t, w.statusIssue().Body, "nothing waits")
	w.writer.Close(status.Number)

	w.push(stack("app", file("a", "3")))
	require.True(t, w.statusIssue().Open)
	w.requireDisk(files{"a": "2"})
}

func TestAnUnsimulatedMergeIsNotBlamedForAStackThatWasAlreadyHeld(t *testing.T) {
	w := newWorld(t)
	w.push(stack("app", file("a", "1")))
	var bystander int
	w.atOnce(func() {
		bystander = w.open(files{"README.md": "only words\n"})
		w.writer.Merge(bystander, fakegithub.Squash)
	})
	require.Empty(t, w.repo.Comments(bystander))
	w.requireCheck(main, "action_required", "without a pull request")
}

func TestAPushThatMatchesAHandMadeChangeDoesNotAdoptItUnseen(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	w.byHand("a", "by hand")
	w.push(stack("app", file("a", "by hand")))
	w.requireCheck(main, "action_required")
	w.say(w.statusIssue().Number, "/apply")
	w.requireApplied(files{"a": "by hand"})
}

func TestARewrittenHistoryIsHeldAndNotStuck(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "older")))
	w.deploy(stack("app", file("a", "newer")))

	w.writer.ForcePush(main, main+"~1", "Go back", files{"README.md": "rewritten\n"})
	w.settle()
	w.requireSaid(w.statusIssue().Number, "history was rewritten")
	reviewed := w.propose(stack("app", file("a", "older"), file("b", "1")))
	w.merge(reviewed)
	w.requireSaid(reviewed, "history was rewritten")
	w.requireDisk(files{"a": "newer"})

	w.say(reviewed, "/apply")
	w.requireApplied(files{"a": "older", "b": "1"})
}

func TestDriftStopsTheCheckAndApplyDoesNotDecideIt(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	w.byHand("a", "by hand")

	pull := w.propose(stack("app", file("a", "1"), file("b", "1")))
	w.requireCheck(w.head(pull), "action_required", "Drift")
	w.merge(pull)
	w.say(pull, "/apply")
	w.requireSaid(pull, "does not decide")
	w.requireDisk(files{"a": "by hand"})

	w.byHand("a", "1")
	w.say(pull, "/apply")
	w.requireApplied(files{"a": "1", "b": "1"})
}

func TestAFailedApplyIsReportedFlaggedAndRetriedOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	pull := w.propose(stack("app", file("a", "1"), file("b", "1")))
	w.byHand("b", "in the way")
	w.merge(pull)
	w.requireSaid(pull, "Apply failed", "/apply")
	w.requireCheck(main, "failure")

	later := w.propose(stack("app", file("a", "2"), file("b", "1")))
	w.requireSaid(later, "failed")

	require.NoError(t, os.Remove(filepath.Join(w.LocalRoot(w.repo), "b")))
	require.Zero(t, w.writesDuring(w.sweep))
	w.merge(w.propose(stack("db", file("d", "1"))))
	w.requireDisk(files{"a": "1", "d": "1"})
	require.Len(t, w.repo.BotComments(pull), 2)
	require.NotContains(t, w.requireCheck(main, "failure", "its last apply failed").Summary, "reviewed")

	w.say(pull, "/apply")
	w.requireApplied(files{"a": "1", "b": "1", "d": "1"})
	require.NotContains(t, w.requireSaid(later), "failed")
}

func TestABrokenDefaultBranchIsReportedAndCanBeMended(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	broken := w.propose(stack("app", holding("a", "nowhere")))
	bystander := w.propose(stack("db", file("d", "1")))
	w.merge(broken)
	w.requireSaid(broken, "nowhere", "app.pkl:8")
	w.requireCheck(main, "failure", "nowhere")
	require.Zero(t, w.writesDuring(w.sweep))

	w.merge(bystander)
	w.requireDisk(files{"a": "1"})
	w.deploy(stack("app", file("a", "2")))
	w.requireSaid(bystander, "Applied")
	w.requireApplied(files{"a": "2", "d": "1"})
}

func TestAStackThatNeedsAHeldOneWaitsForIt(t *testing.T) {
	w := newWorld(t)
	const folder = `new fs.Directory { label = "home"; name = "home"; stack = "base" }`
	w.push(stack("base", folder))
	pull := w.propose(stack("app", `new fs.File { label = "a"; name = "a"; content = "1"; directory = `+folder+`.res.path }`))
	w.merge(pull)
	w.requireSaid(pull, "cannot be applied without")
	w.requireDisk(files{})

	w.say(w.statusIssue().Number, "/apply base")
	w.requireSaid(pull, "Applied")
	w.requireApplied(files{"home/a": "1"})
}

func TestRemovingEveryFormaDeletesNothing(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	pull := w.propose(fakegithub.Remove("app.pkl"))
	w.requireSaid(pull, "left alone")
	w.merge(pull)
	w.requireApplied(files{"a": "1"})

	unrelated := w.propose(files{"README.md": "only words\n"})
	require.Empty(t, w.repo.Comments(unrelated))
}

func useBucket(t *testing.T, service *rig.Service) {
	service.StateURL = minio.Start(t).URL("state")
	service.Env = []string{"AWS_EC2_METADATA_DISABLED=true"}
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"} {
		service.Env = append(service.Env, name+"="+os.Getenv(name))
	}
}

func TestTheFirstApplyToRemoteStateWaits(t *testing.T) {
	w, service := prepare(t, infra)
	useBucket(t, service)
	service.Start()
	pull := w.propose(stack("app", file("a", "1")))
	w.merge(pull)
	w.requireSaid(pull, "no state was found")
	w.requireDisk(files{})

	w.say(pull, "/apply")
	w.deploy(stack("app", file("a", "2")))
	w.requireApplied(files{"a": "2"})
}
