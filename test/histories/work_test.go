package histories

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

const (
	// mostTasks is far more than follow from anything that people do. Reaching it means that the bot goes in circles.
	mostTasks = 150
	// cutInTime is how long a paused process waits for another, which may in turn be waiting for it.
	cutInTime = 1500 * time.Millisecond

	lostPercent, repeatedPercent = 8, 8
)

func (w *world) enqueue(tasks ...bot.Task) {
	for _, task := range tasks {
		if !slices.Contains(w.tasks, task) {
			w.tasks = append(w.tasks, task)
		}
	}
}

// hear turns the webhooks into tasks, and loses, repeats and reorders some.
func (w *world) hear() {
	for _, delivery := range w.github.Webhooks.Take() {
		event, err := github.ParseEvent(delivery.Event, delivery.Body)
		require.NoError(w.t, err)
		tasks := bot.TasksFor(event)
		switch {
		case len(tasks) == 0:
		case !w.calm && w.chance(lostPercent):
			w.note("  ! lost: %v", tasks)
			w.seen.add("events lost")
		case !w.calm && w.chance(repeatedPercent):
			w.tasks = slices.Concat(tasks, w.tasks, tasks)
			w.seen.add("events repeated")
		default:
			w.enqueue(tasks...)
		}
	}
	for _, pull := range w.repo.Pulls() {
		w.commits[pull.HeadSHA] = true
	}
}

// work runs tasks in any order, up to a number or until none is left.
func (w *world) work(most int) {
	for done := 0; done < most; done++ {
		if w.hear(); len(w.tasks) == 0 {
			return
		}
		i := w.random.IntN(len(w.tasks))
		task := w.tasks[i]
		w.tasks = slices.Delete(w.tasks, i, i+1)
		w.run(task)
		w.judgeMutations()
	}
	if most == mostTasks {
		w.broken(7, "the bot does not come to rest, and still has %v", w.tasks)
	}
}

func (w *world) run(task bot.Task) {
	w.note("  run %v", task)
	p := w.processIn(0)
	var other <-chan ending
	for ended := p.start(task); ended != nil || other != nil; {
		select {
		case resume := <-p.paused:
			other = w.meanwhile(resume)
		case end := <-ended:
			w.follow(end, p.life.Err() != nil)
			ended = nil
		case end := <-other:
			w.follow(end, false)
			other = nil
		}
	}
}

// meanwhile has a person act, or a second process start, before a paused one goes on.
func (w *world) meanwhile(resume chan struct{}) <-chan ending {
	defer close(resume)
	if !w.queueing && w.chance(60) {
		oneOf(w, w.mergeOne, w.mergeOne, w.amend, w.push, w.editByHand, w.comment, w.deleteCommand)()
		return nil
	}
	task := oneOf(w, bot.Task{Flow: bot.Drift}, bot.Task{Flow: bot.Drift}, bot.Task{Flow: bot.Merge}, bot.Task{Flow: bot.Commands})
	w.note("  meanwhile, run %v", task)
	other := w.processIn(1).start(task)
	select {
	case end := <-other:
		w.follow(end, false)
		return nil
	case <-time.After(cutInTime):
		return other
	}
}

func (w *world) follow(end ending, died bool) {
	switch {
	case died:
		// Its queue dies with it, and the next process begins with a sweep.
		w.tasks = []bot.Task{{Flow: bot.Sweep}}
	case end.err == nil:
		w.enqueue(end.next...)
	case w.calm:
		w.broken(7, "with nothing wrong, %v ends in: %v", end.task, end.err)
	default:
		w.note("  error: %.100q", end.err)
		if w.chance(70) {
			w.enqueue(end.task)
		}
	}
}

// settle runs some tasks, those that wait and all that follow, with nothing going wrong.
func (w *world) settle(tasks ...bot.Task) {
	w.armed.Store(nil)
	w.calm = true
	w.enqueue(tasks...)
	w.work(mostTasks)
	w.calm = false
}
