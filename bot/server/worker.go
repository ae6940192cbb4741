package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

// attempts covers the seconds in which GitHub does not yet serve what it has just announced. A longer outage is
// left to the sweep.
const attempts = 4

// worker runs one repository's tasks. It connects on first use, so that one repository's trouble, or GitHub's,
// stops neither the start nor the others.
type worker struct {
	name   string
	config Config
	log    *slog.Logger

	mutex      sync.Mutex
	client     *github.Client
	repository *bot.Repository
}

func (w *worker) run(ctx context.Context, task bot.Task) []bot.Task {
	log := w.log.With("flow", string(task.Flow))
	if task.Pull != 0 {
		log = log.With("pull", task.Pull)
	}
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: 400 * time.Millisecond, Multiplier: 3, RandomizationFactor: 0.2, MaxInterval: time.Minute,
	}
	next, err := backoff.Retry(ctx, func() ([]bot.Task, error) { return w.attempt(ctx, task) },
		backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts),
		backoff.WithNotify(func(err error, _ time.Duration) { log.Warn("trying again", "error", err) }))
	switch {
	case err == nil:
		log.Debug("looked")
	case ctx.Err() != nil:
		log.Warn("interrupted; the next start goes on from here")
	default:
		log.Error("gave up until the next sweep", "error", err)
		if unsaid := w.reportFailure(ctx, task, err); unsaid != nil {
			log.Error("the failure could not be put on a check", "error", unsaid)
		}
	}
	return next
}

func (w *worker) attempt(ctx context.Context, task bot.Task) (next []bot.Task, err error) {
	// One pull request must not take down the applies of every repository.
	defer func() {
		if cause := recover(); cause != nil {
			w.log.Error("panic", "stack", string(debug.Stack()))
			err = backoff.Permanent(fmt.Errorf("a fault in trueup: %v", cause))
		}
	}()
	repository, err := w.open(ctx)
	if err != nil {
		return nil, err
	}
	return repository.Run(ctx, task)
}

func (w *worker) open(ctx context.Context) (_ *bot.Repository, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.client == nil {
		w.client, err = w.config.App.Connect(ctx, w.name)
	}
	if w.repository == nil && err == nil {
		w.repository, err = w.config.Open(ctx, w.client)
	}
	return w.repository, err
}

func (w *worker) reportFailure(ctx context.Context, task bot.Task, cause error) error {
	w.mutex.Lock()
	client := w.client
	w.mutex.Unlock()
	if client == nil {
		return nil
	}
	return bot.ReportFailure(ctx, client, task, cause)
}
