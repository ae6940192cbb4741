package histories

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

// deploy takes the first code through a pull request.
func (w *world) deploy() {
	w.admin.Commit("first", "Declare", fakegithub.Files{codeFile: w.firstCode()})
	pull := w.admin.OpenPull("first", "Declare")
	w.settle()
	w.merge(pull)
	w.settle()
	if len(w.cloud.IDs()) == 0 {
		w.broken(7, "the first merge was not applied")
	}
}

// act has people do something. The longer actions let the bot work in between, so that histories get far.
func (w *world) act() {
	oneOf(w,
		w.propose, w.propose, w.amend, w.closeOne, w.mergeOne, w.mergeOne, w.mergeSeveral, w.mergeThroughQueue,
		w.proposeAndMerge, w.proposeAndMerge, w.push, w.editByHand, w.checkDrift, w.driftAndDecide, w.driftAndDecide,
		w.proposeAndPatch, w.comment, w.comment, w.confirm, w.confirm, w.deleteCommand,
	)()
}

func (w *world) openPulls() []fakegithub.Pull {
	return slices.DeleteFunc(w.repo.Pulls(), func(pull fakegithub.Pull) bool { return !pull.Open })
}

// withOpenPull acts on an open pull request, or else opens one.
func (w *world) withOpenPull(action func(fakegithub.Pull)) {
	if open := w.openPulls(); len(open) > 0 {
		action(oneOf(w, open...))
	} else {
		w.propose()
	}
}

func (w *world) open() int {
	branch := w.fresh("change-")
	w.note("commit to %s", branch)
	w.admin.Commit(branch, "Change", w.edit(main))
	pull := w.admin.OpenPull(branch, "Change")
	w.note("open #%d", pull)
	return pull
}

func (w *world) propose() { w.open() }

func (w *world) amend() {
	w.withOpenPull(func(pull fakegithub.Pull) {
		w.note("amend #%d", pull.Number)
		w.admin.Commit(pull.HeadBranch, "Amend", w.edit(pull.HeadSHA))
	})
}

func (w *world) closeOne() { w.withOpenPull(w.close) }

func (w *world) close(pull fakegithub.Pull) {
	w.note("close #%d", pull.Number)
	w.admin.Close(pull.Number)
}

func (w *world) merge(pull int) {
	w.note("merge #%d", pull)
	method := oneOf(w, fakegithub.Squash, fakegithub.Squash, fakegithub.MergeCommit)
	if w.try(func() { w.admin.Merge(pull, method) }) {
		w.noteMerge(pull)
	}
}

func (w *world) mergeOne() { w.withOpenPull(func(pull fakegithub.Pull) { w.merge(pull.Number) }) }

func (w *world) mergeSeveral() {
	w.propose()
	w.propose()
	w.work(mostTasks)
	for _, pull := range w.openPulls() {
		w.merge(pull.Number)
	}
}

func (w *world) proposeAndMerge() {
	pull := w.open()
	if w.chance(80) {
		w.work(mostTasks)
	}
	w.merge(pull)
}

func (w *world) mergeThroughQueue() {
	w.withOpenPull(func(pull fakegithub.Pull) {
		w.note("queue #%d", pull.Number)
		if w.queueing = w.try(func() { w.commits[w.admin.Enqueue(pull.Number)] = true }); w.queueing {
			// Only its own task runs, since another could push to the pull request, which would take it out.
			w.run(bot.Task{Flow: bot.Queue, Pull: pull.Number})
			w.queueing = false
			w.admin.LandQueue(1)
			w.noteMerge(pull.Number)
		}
	})
}

func (w *world) push() {
	w.note("push")
	w.admin.Commit(main, "Push", w.edit(main))
	w.noteHead()
}

func (w *world) editByHand() {
	things := w.cloud.things()
	if len(things) == 0 {
		return
	}
	chosen, property, value := oneOf(w, things...), oneOf(w, "Note", "Size"), w.fresh("hand")
	remove := w.chance(12)
	w.note("edit by hand")
	w.seen.add("hand edits")
	w.change(mutation{}, chosen["Id"], func() string {
		if remove {
			w.cloud.Remove(chosen["Id"])
		} else {
			w.cloud.Edit(chosen["Id"], model.PathTo(property), model.String(value))
		}
		return chosen["Id"]
	})
}

func (w *world) checkDrift() {
	w.note("check for drift")
	w.enqueue(bot.Task{Flow: bot.Drift})
}

// driftAndDecide meets drift in a drift pull request, or in an ordinary one.
func (w *world) driftAndDecide() {
	w.editByHand()
	oneOf(w, w.checkDrift, w.checkDrift, w.propose)()
	w.work(mostTasks)
	for _, pull := range w.openPulls() {
		if len(driftRows(w.visibleOn(pull.Number))) == 0 {
			continue
		}
		if w.chance(70) {
			w.decide(pull.Number)
			w.work(oneOf(w, 0, 2, mostTasks, mostTasks, mostTasks))
		}
		if w.chance(15) {
			w.deleteCommand()
		}
		if w.chance(75) {
			w.merge(pull.Number)
		}
	}
}

func (w *world) proposeAndPatch() {
	pull := w.open()
	w.work(oneOf(w, 0, mostTasks, mostTasks, mostTasks))
	w.say(pull, "/patch")
}

var offered = regexp.MustCompile("`(/(?:absorb|revert) [0-9a-f]+)`")

// decide copies a command that a thread offers, or decides all of its drift.
func (w *world) decide(thread int) {
	texts := []string{"/absorb", "/revert", "/revert"}
	for _, match := range offered.FindAllStringSubmatch(w.visibleOn(thread), 2) {
		texts = append(texts, match[1])
	}
	w.say(thread, oneOf(w, texts...))
}

// confirm comments /apply where the bot last asked for it.
func (w *world) confirm() {
	asking := map[int64]int{}
	for _, thread := range w.threads() {
		if said := w.repo.BotComments(thread.Number); len(said) > 0 && strings.Contains(said[len(said)-1].Body, "**comment `/apply`**") {
			asking[said[len(said)-1].ID] = thread.Number
		}
	}
	if len(asking) == 0 {
		w.push()
		return
	}
	w.say(asking[slices.Max(slices.Collect(maps.Keys(asking)))], oneOf(w, "/apply", "/apply", "/apply "+oneOf(w, stacks...)))
}

// comment gives any command anywhere, whether or not it makes sense there.
func (w *world) comment() {
	thread, text := oneOf(w, w.threads()...).Number, oneOf(w, "/apply", "/apply", "/absorb", "/revert", "/patch")
	if w.chance(25) {
		w.note("a stranger says %s on #%d", text, thread)
		w.stranger.Comment(thread, text)
	} else {
		w.say(thread, text)
	}
}

func (w *world) say(thread int, text string) {
	w.note("say %s on #%d", text, thread)
	w.seen.add("commands")
	given := &command{thread: thread, saw: w.visibleOn(thread)}
	given.verb, given.argument, _ = strings.Cut(text, " ")
	given.id = w.admin.Comment(thread, text)
	w.noteCommand(given)
}

func (w *world) deleteCommand() {
	if len(w.commands) == 0 || w.commands[len(w.commands)-1].deleted != 0 {
		return
	}
	last := w.commands[len(w.commands)-1]
	w.note("delete %s", last)
	w.admin.DeleteComment(last.id)
	last.deleted = w.tick()
}

// command is an authorised person's.
type command struct {
	id             int64
	thread         int
	verb, argument string
	// saw is what the bot had written on the thread by then.
	saw     string
	deleted int64
}

func (c *command) String() string { return fmt.Sprintf("%s %s on #%d", c.verb, c.argument, c.thread) }
