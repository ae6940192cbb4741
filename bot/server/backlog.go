package server

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/trueup-iac/trueup/bot"
)

const (
	// pullsAtOnce bounds one repository's simulations, each of which runs Pkl. Other flows never wait behind them.
	pullsAtOnce = 4
	// maxSubjects bounds the pull requests and stacks that one repository has work waiting for.
	maxSubjects = 10_000
)

var (
	errFull     = errors.New("too much of this repository's work is waiting")
	errDraining = errors.New("the service is stopping")
)

// job is a task, with the id of the webhook delivery that led to it, if one did.
type job struct {
	bot.Task
	Delivery string `json:"delivery,omitzero"`
}

func jobsFor(delivery string, tasks ...bot.Task) []job {
	jobs := make([]job, len(tasks))
	for i, task := range tasks {
		jobs[i] = job{task, delivery}
	}
	return jobs
}

// subject is the same for the jobs that one run answers.
func (j job) subject() bot.Task {
	j.Force = false
	return j.Task
}

// backlog runs one repository's jobs, and shares nothing with another's. Jobs on one subject never overlap, and however
// many arrive while one runs or waits, one more run answers them all.
type backlog struct {
	run func(job)
	// slots bounds how many jobs of a flow run at once.
	slots   map[bot.Flow]chan struct{}
	runners sync.WaitGroup

	mutex sync.Mutex
	// waiting holds the next job of each subject, and active the subjects that have a runner.
	waiting  map[bot.Task]job
	active   map[bot.Task]bool
	draining bool
}

func newBacklog(run func(job)) *backlog {
	return &backlog{
		run: run,
		slots: map[bot.Flow]chan struct{}{
			bot.PullRequest: make(chan struct{}, pullsAtOnce), bot.Queue: make(chan struct{}, pullsAtOnce), bot.Drift: make(chan struct{}, 1),
		},
		waiting: map[bot.Task]job{}, active: map[bot.Task]bool{},
	}
}

// add never waits. When it is full it still takes the jobs that need no more room, and those about the whole repository.
func (b *backlog) add(jobs ...job) (err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.draining {
		return errDraining
	}
	for _, next := range jobs {
		key := next.subject()
		if !b.active[key] && len(b.active) >= maxSubjects && (key.Pull != 0 || key.Stack != "") {
			err = errFull
			continue
		}
		earlier := b.waiting[key]
		next.Force = next.Force || earlier.Force
		if next.Delivery == "" {
			next.Delivery = earlier.Delivery
		}
		b.waiting[key] = next
		if !b.active[key] {
			b.active[key] = true
			b.runners.Go(func() {
				for more := true; more; {
					more = b.runNext(key)
				}
			})
		}
	}
	return err
}

func (b *backlog) runNext(key bot.Task) bool {
	if slots := b.slots[key.Flow]; slots != nil {
		slots <- struct{}{}
		defer func() { <-slots }()
	}
	next, found := b.take(key)
	if found {
		b.run(next)
	}
	return found
}

func (b *backlog) take(key bot.Task) (job, bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	next, found := b.waiting[key]
	delete(b.waiting, key)
	if !found {
		delete(b.active, key)
	}
	return next, found
}

// length counts the subjects that are being worked on, or wait to be.
func (b *backlog) length() int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return len(b.active)
}

// close starts nothing more, and returns the jobs that were waiting. Those that run go on.
func (b *backlog) close() []job {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.draining = true
	unstarted := slices.Collect(maps.Values(b.waiting))
	clear(b.waiting)
	return unstarted
}
