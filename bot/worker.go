package bot

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/trueup-iac/trueup/bot/git"
	"github.com/trueup-iac/trueup/bot/github"
)

// attempts covers the seconds in which GitHub does not yet serve what it has just announced. A longer outage is
// left to the sweep.
const attempts = 4

// Worker runs one repository's tasks. It connects on first use, so that one repository's trouble, or GitHub's,
// stops neither the start nor the others.
type Worker struct {
	// Connect and then Open put the repository's parts together. After an error they are called again.
	Connect func(context.Context) (*github.Client, error)
	Open    func(context.Context, *github.Client) (*Repository, error)
	Log     *slog.Logger

	mutex      sync.Mutex
	client     *github.Client
	repository *Repository
}

// Run carries out a task, with a few more tries if need be, and returns those that follow from it. An error has been
// logged and put on the task's check already.
func (w *Worker) Run(ctx context.Context, task Task) ([]Task, error) {
	log := w.Log.With("flow", string(task.Flow))
	if task.Pull != 0 {
		log = log.With("pull", task.Pull)
	}
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: 400 * time.Millisecond, Multiplier: 3, RandomizationFactor: 0.2, MaxInterval: time.Minute,
	}
	next, err := backoff.Retry(ctx, func() ([]Task, error) { return w.attempt(ctx, task) },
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
	return next, err
}

func (w *Worker) attempt(ctx context.Context, task Task) (next []Task, err error) {
	// One pull request must not take down the applies of every repository.
	defer func() {
		if cause := recover(); cause != nil {
			w.Log.Error("panic", "stack", string(debug.Stack()))
			err = backoff.Permanent(fmt.Errorf("a fault in trueup: %v", cause))
		}
	}()
	repository, err := w.open(ctx)
	if err != nil {
		return nil, err
	}
	if next, err = repository.Run(ctx, task); git.IsLimit(err) {
		err = backoff.Permanent(err)
	}
	return next, err
}

func (w *Worker) open(ctx context.Context) (_ *Repository, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.client == nil {
		w.client, err = w.Connect(ctx)
	}
	if w.repository == nil && err == nil {
		w.repository, err = w.Open(ctx, w.client)
	}
	return w.repository, err
}

func (w *Worker) reportFailure(ctx context.Context, task Task, cause error) error {
	w.mutex.Lock()
	client := w.client
	w.mutex.Unlock()
	if client == nil {
		return nil
	}
	return failCheck(ctx, client, task, cause)
}
