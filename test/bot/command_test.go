package bot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestOnlyAWritersOwnUneditedCommandCounts(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	w.push(stack("app", file("a", "1")))
	status := w.statusIssue().Number

	w.repo.AddUser(fakegithub.BotLogin, fakegithub.Write).Comment(status, "/apply")
	require.Zero(t, w.writesDuring(func() {
		w.repo.AddUser("stranger", fakegithub.None).Comment(status, "/apply")
		w.repo.AddUser("triager", fakegithub.Triage).Comment(status, "/apply")
		w.writer.Comment(status, "> /apply\n\nShould we?")
		w.writer.Comment(status, "```\n/apply\n```")
		w.writer.Comment(w.writer.OpenIssue("trueup status", "<!-- trueup:status -->"), "/apply")
		innocent := w.writer.Comment(status, "Looks odd")
		w.github.NextSecond()
		w.writer.EditComment(innocent, "/apply")
		w.sweep()
	}))
	w.requireDisk(files{})

	w.repo.AddUser("maintainer", fakegithub.Maintain).Comment(status, "\r\n  /Apply   APP \r\nThanks!\r\n")
	w.settle()
	w.requireApplied(files{"a": "1"})
}

func TestApplyRunsOnceAndCoversOnlyWhatWasShownBeforeIt(t *testing.T) {
	w := newWorld(t)
	w.push(stack("app", file("a", "shown")))
	status := w.statusIssue().Number

	w.atOnce(func() {
		w.writer.Comment(status, "/apply")
		w.writer.Commit(main, "Push", stack("app", file("a", "swapped")))
	})
	w.requireSaid(status, "held", "swapped")
	w.requireDisk(files{})

	// This one is read late, when a plan has been shown that its author never saw.
	w.unannounced(func() { w.writer.Comment(status, "/apply") })
	w.push(stack("app", file("a", "shown")))
	w.sweep()
	w.requireDisk(files{})

	w.github.Webhooks.Hold()
	w.writer.Comment(status, "/apply")
	command := w.github.Webhooks.Take()
	w.github.Webhooks.Release()
	w.github.Webhooks.Send(command...)
	w.settle()
	w.requireApplied(files{"a": "shown"})

	w.push(stack("app", file("a", "later")))
	require.Zero(t, w.writesDuring(func() { w.github.Webhooks.Send(command...) }))
	w.requireDisk(files{"a": "shown"})
}

func TestEveryCommandOfAWritersIsAnswered(t *testing.T) {
	w := newWorld(t)
	pull := w.propose(stack("app", file("a", "1")))
	w.say(pull, "/help")
	w.requireSaid(pull, "/simulate", "/apply [STACK...]")
	w.say(pull, "/apply")
	w.requireSaid(pull, "Not merged")
	w.requireDisk(files{})

	w.merge(pull)
	w.say(pull, "/simulate")
	w.requireSaid(pull, "Nothing to simulate")
	w.say(pull, "/apply")
	w.requireSaid(pull, "No stack is held")

	w.push(stack("app", file("a", "2")), stack("db", file("d", "1")))
	status := w.statusIssue().Number
	w.say(status, "/apply db @everyone")
	w.requireSaid(status, "`@everyone`", "`app`, `db`")
	w.say(status, "/apply db")
	w.requireDisk(files{"a": "1", "d": "1"})

	w.say(pull, "/apply")
	w.requireSaid(pull, "held")
	w.requireDisk(files{"a": "1", "d": "1"})
	w.say(pull, "/apply")
	w.requireApplied(files{"a": "2", "d": "1"})
}

func TestSimulateAndRerunReadTheCloudAgain(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1")))
	pull := w.propose(stack("app", file("a", "1"), file("b", "1")))

	w.byHand("a", "by hand")
	w.say(pull, "/simulate")
	stopped := w.requireCheck(w.head(pull), "action_required")

	w.byHand("a", "1")
	w.writer.Rerequest(stopped.ID)
	w.settle()
	w.requireCheck(w.head(pull), "success")
}
