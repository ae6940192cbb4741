package server

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

// tenant is one served repository's part of a replica.
type tenant struct {
	name    string
	worker  *bot.Worker
	backlog *backlog
	broker  *broker
	metrics *metrics
	log     *slog.Logger

	// health is nil until it has been read. changed has room for one request to read it again.
	health  atomic.Pointer[reading]
	changed chan struct{}
}

type reading struct {
	bot.Health
	at time.Time
}

// newTenant returns a tenant whose jobs are interrupted when working ends.
func (r *replica) newTenant(working context.Context, name string) *tenant {
	t := &tenant{name: name, broker: r.broker, metrics: r.metrics, log: r.Log.With("repository", name), changed: make(chan struct{}, 1)}
	t.worker = &bot.Worker{
		Connect: func(ctx context.Context) (*github.Client, error) { return r.App.Connect(ctx, name) },
		Open:    r.Open, Log: t.log,
	}
	t.backlog = newBacklog(func(next job) { t.run(working, next) })
	return t
}

// offer gives jobs to whichever replica takes them.
func (t *tenant) offer(jobs []job) error {
	if t.broker == nil {
		return t.backlog.add(jobs...)
	}
	return t.broker.send(t.name, jobs)
}

// keep gives jobs to this replica, so that they need no broker. One that is stopping hands them on.
func (t *tenant) keep(jobs []job) {
	if err := t.backlog.add(jobs...); errors.Is(err, errDraining) {
		t.handOn(jobs)
	} else if err != nil {
		t.log.Warn("tasks are left to a later sweep", "error", err)
	}
}

func (t *tenant) handOn(jobs []job) {
	if len(jobs) == 0 {
		return
	}
	if err := t.offer(jobs); err != nil {
		t.log.Info("tasks are left to the next sweep", "tasks", len(jobs), "cause", err)
		return
	}
	t.log.Info("tasks were handed on", "tasks", len(jobs))
}

func (t *tenant) run(ctx context.Context, current job) {
	began := time.Now()
	next, err := t.worker.Run(ctx, current.Task)
	result := resultDone
	if err != nil && ctx.Err() != nil {
		result, next = resultInterrupted, append(next, current.Task)
	} else if err != nil {
		result = resultError
	}
	t.record(ctx, current, result, time.Since(began))
	if current.Flow == bot.Merge || current.Flow == bot.Drift {
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
	t.keep(jobsFor(current.Delivery, next...))
}

func (t *tenant) record(ctx context.Context, ended job, result string, took time.Duration) {
	t.metrics.tasks.WithLabelValues(t.name, string(ended.Flow), result).Inc()
	t.metrics.taskTime.WithLabelValues(string(ended.Flow)).Observe(took.Seconds())
	level := slog.LevelInfo
	if ended.Delivery == "" {
		// Most of what a sweep starts finds nothing to do.
		level = slog.LevelDebug
	}
	t.log.Log(ctx, level, "task ended",
		"delivery", ended.Delivery, "flow", string(ended.Flow), "pull", ended.Pull, "result", result, "seconds", took.Seconds())
}

// watchHealth follows state until ctx ends, since other replicas change it too.
func (t *tenant) watchHealth(ctx context.Context, interval time.Duration) {
	for ticks := time.Tick(interval); ctx.Err() == nil; {
		began := time.Now()
		if health, err := t.worker.Health(ctx); err == nil {
			t.health.Store(&reading{health, began})
		} else if ctx.Err() == nil {
			t.log.Warn("the metrics could not be read from state", "error", err)
		}
		select {
		case <-ticks:
		case <-t.changed:
		case <-ctx.Done():
		}
	}
}
