package bot

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// together is a stack whose files come from two modules, so that two pull requests can change it without a conflict.
func together(entries ...string) files {
	app := stack("app", entries...)
	app["left.txt"], app["right.txt"] = "1", "1"
	return app
}

func fromText(name, expression string) string {
	return holding(name, fmt.Sprintf(`let (left = read("left.txt").text) let (right = read("right.txt").text) %s`, expression))
}

func (w *world) enqueue(pull int) string {
	commit := w.writer.Enqueue(pull)
	w.settle()
	return commit
}

func TestAQueuedCommitIsSimulatedAndItsMembersLandTogether(t *testing.T) {
	w := newWorld(t)
	w.deploy(together(fromText("a", "left"), fromText("b", "right")))
	first, second := w.propose(files{"left.txt": "2"}), w.propose(files{"right.txt": "3"})

	w.requireCheck(w.enqueue(first), "success", "As reviewed: 1 to update")
	var behind string
	w.unannounced(func() { behind = w.writer.Enqueue(second) })
	w.sweep()
	w.requireCheck(behind, "success", "As reviewed: 2 to update", fmt.Sprintf("#%d, #%d", first, second))
	w.requireDisk(files{"a": "1", "b": "1"})

	w.writer.LandQueue(2)
	w.settle()
	w.requireDisk(files{"a": "2", "b": "3"})
	w.requireSaid(first, "Applied")
	w.requireSaid(second, "Applied")
	w.push(files{"README.md": "again"})
	w.requireCheck(main, "success", "Nothing to apply")
}

func TestTheQueueFailsOnWhatNoMemberShowed(t *testing.T) {
	w := newWorld(t)
	w.deploy(together(fromText("a", "left + right")))
	first, second := w.propose(files{"left.txt": "2"}), w.propose(files{"right.txt": "3"})
	w.requireCheck(w.enqueue(first), "success")
	w.requireCheck(w.enqueue(second), "failure", "1 operation that no pull request showed", "app/Local::FS::File/a", "23")
	w.requireDisk(files{"a": "11"})
}

func TestTheQueueFailsOnDriftThatCameAfterTheReview(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1"), file("b", "1")))
	pull := w.propose(stack("app", file("a", "2"), file("b", "1")))
	w.byHand("b", "by hand")
	w.requireCheck(w.enqueue(pull), "action_required", "Drift stops 1 stack")
	w.requireCheck(w.head(pull), "action_required")
}

func TestTheQueueDoesNotAnswerForWhatHasMergedAlready(t *testing.T) {
	w := newWorld(t)
	w.deploy(together(fromText("a", "left"), fromText("b", "right")))
	pull := w.propose(files{"right.txt": "3"})
	w.unannounced(func() { w.writer.Commit(main, "Push", files{"left.txt": "2"}) })
	w.requireCheck(w.enqueue(pull), "success", "2 to update")

	w.writer.LandQueue(1)
	w.settle()
	w.requireSaid(pull, "held")
	w.requireDisk(files{"a": "1", "b": "1"})
}

func TestAQueuedCommitThatDoesNotEvaluateFailsWithItsPlace(t *testing.T) {
	w := newWorld(t)
	w.deploy(together(fromText("a", `if (left + right == "23") throw("they clash") else "fine"`)))
	first, second := w.propose(files{"left.txt": "2"}), w.propose(files{"right.txt": "3"})
	w.enqueue(first)
	w.requireCheck(w.enqueue(second), "failure", "they clash", "app.pkl:8")
}

func TestAForksCommitIsNamedInFullOrWasSeenFirst(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	fork := w.repo.AddUser("stranger", fakegithub.None).Fork()
	read := fork.Commit("topic", "Change", stack("app", file("a", "1")))
	var pull int
	w.unannounced(func() { pull = fork.OpenPull("topic", "Change") })
	w.say(pull, "/simulate "+read)
	w.requireCheck(read, "success", "1 to create")

	var slipped string
	w.unannounced(func() { slipped = fork.Commit("topic", "Slip something in", stack("app", file("a", "2"))) })
	for _, named := range []string{slipped[:12], read, read[:12]} {
		w.say(pull, "/simulate "+named)
		require.NotContains(t, w.requireSaid(pull, "/simulate "+slipped), "to create")
		w.requireCheck(slipped, "action_required")
	}
	w.say(pull, "/simulate "+slipped[:12])
	w.merge(pull)
	w.requireApplied(files{"a": "2"})
}

func TestASimulationThatAPushHasReplacedIsDropped(t *testing.T) {
	w, service := newServed(t, "--eval-timeout", "1h")
	pull := w.open(stack("app", holding("a", `IntSeq(0, 1000000000000).fold(0, (sum, n) -> (sum + n) % 7).toString()`)))
	endless := w.head(pull)
	service.WaitUntil("the simulation has begun", func() bool { return len(w.repo.CheckRuns(endless)) > 0 })
	w.amend(pull, stack("app", file("a", "1")))
	w.settle()
	w.requireCheck(endless, "neutral")
	w.requireCheck(w.head(pull), "success", "1 to create")
}
