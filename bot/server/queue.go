package server

import (
	"sync"

	"github.com/trueup-iac/trueup/bot"
)

// pullsAtOnce bounds one repository's simulations, each of which runs Pkl. Other flows never wait behind them.
const pullsAtOnce = 4

// queue runs one repository's tasks. Tasks on one subject never overlap, and however many arrive while one runs
// or waits, one more run answers them all. So the queue cannot outgrow the repository's pull requests and stacks.
type queue struct {
	run func(bot.Task) (next []bot.Task)
	// slots bounds how many tasks of a flow run at once.
	slots   map[bot.Flow]chan struct{}
	runners sync.WaitGroup

	mutex sync.Mutex
	// waiting holds the next task of each subject, and active the subjects that have a runner.
	waiting  map[subject]bot.Task
	active   map[subject]bool
	draining bool
}

type subject struct {
	flow  bot.Flow
	pull  int
	stack string
	ifDue bool
}

func newQueue(run func(bot.Task) []bot.Task) *queue {
	return &queue{
		run:     run,
		slots:   map[bot.Flow]chan struct{}{bot.PullRequest: make(chan struct{}, pullsAtOnce), bot.Drift: make(chan struct{}, 1)},
		waiting: map[subject]bot.Task{}, active: map[subject]bool{},
	}
}

func (q *queue) add(tasks ...bot.Task) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.draining {
		return
	}
	for _, task := range tasks {
		key := subject{task.Flow, task.Pull, task.Stack, task.IfDue}
		task.Force = task.Force || q.waiting[key].Force
		q.waiting[key] = task
		if !q.active[key] {
			q.active[key] = true
			q.runners.Go(func() {
				for more := true; more; {
					more = q.runNext(key)
				}
			})
		}
	}
}

func (q *queue) runNext(key subject) bool {
	if slots := q.slots[key.flow]; slots != nil {
		slots <- struct{}{}
		defer func() { <-slots }()
	}
	task, found := q.take(key)
	if found {
		q.add(q.run(task)...)
	}
	return found
}

func (q *queue) take(key subject) (bot.Task, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	task, found := q.waiting[key]
	delete(q.waiting, key)
	if !found {
		delete(q.active, key)
	}
	return task, found
}

// length counts the subjects that are being worked on, or wait to be.
func (q *queue) length() int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.active)
}

// drain drops the tasks that wait, and returns when those that run have ended.
func (q *queue) drain() {
	q.mutex.Lock()
	q.draining = true
	clear(q.waiting)
	q.mutex.Unlock()
	q.runners.Wait()
}
