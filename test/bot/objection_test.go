package bot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// newOvertaken returns a world whose drift pull request merged just after a /revert, with its edit still in it.
func newOvertaken(t *testing.T) (*world, int) {
	w, pull := newDrifted(t)
	w.atOnce(func() {
		w.writer.Comment(pull.Number, "/revert")
		w.writer.Merge(pull.Number, fakegithub.Squash)
	})
	w.requireCheck(main, "action_required", "someone commented `/revert`")
	return w, pull.Number
}

func TestARevertThatAMergeOvertookCanStillBeMade(t *testing.T) {
	w, _ := newOvertaken(t)
	undo := w.propose(twoFiles("1", "1"))
	w.say(undo, "/revert")
	w.merge(undo)
	w.requireNoDrift(files{"a": "1", "b": "1"})
}

func TestARevertThatAMergeOvertookCanBeGivenUp(t *testing.T) {
	w, pull := newOvertaken(t)
	w.say(pull, "/apply")
	w.requireNoDrift(files{"a": "2", "b": "1"})
}

func TestARevertThatWasTakenInStillHoldsAMergeWithTheEdit(t *testing.T) {
	w, pull := newDrifted(t)
	w.say(pull.Number, "/revert")
	w.amend(pull.Number, twoFiles("2", "1"))
	w.settle()
	w.merge(pull.Number)
	w.requireCheck(main, "action_required", "someone commented `/revert`")
}

// newHeldRevert returns a world in which new drift in b holds a merged revert of a, and the drift pull request for b.
func newHeldRevert(t *testing.T) (*world, fakegithub.Pull) {
	w, pull := newDrifted(t)
	w.say(pull.Number, "/revert")
	w.byHand("b", "2")
	w.merge(pull.Number)
	w.checkDrift()
	return w, w.onlyDriftPull()
}

func TestADriftPullRequestClosesWhenOnlyDecidedDriftIsLeft(t *testing.T) {
	w, next := newHeldRevert(t)
	w.byHand("b", "1")
	w.checkDrift()
	require.Empty(t, w.openDriftPulls())
	w.requireSaid(next.Number, "Nothing left to settle")
}

func TestAHeldMergesRevertsCarryOverToTheNextDriftPullRequest(t *testing.T) {
	w, next := newHeldRevert(t)
	require.Contains(t, next.Body, "reverts 1 change")
	w.requireProposed(next.Number, twoFiles("1", "2"))
	w.merge(next.Number)
	w.requireNoDrift(files{"a": "1", "b": "2"})
}
