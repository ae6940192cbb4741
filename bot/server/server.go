// Package server is the bot's webhook door. It verifies an event, turns it into tasks and answers at once; the
// flows do the rest in the background, on this replica or on another that shares its queue.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

// healthInterval is the longest that the metrics lag behind another replica's work.
const healthInterval = 30 * time.Second

// Config is what the service needs.
type Config struct {
	App *github.App
	// Secret signs webhooks. It must not be empty.
	Secret []byte
	// Repositories lists those that are served, as owner/name in lower case. Events of any other are ignored.
	Repositories []string
	// Open puts a repository's parts together, the first time that it has work. After an error it is called again.
	Open func(context.Context, *github.Client) (*bot.Repository, error)
	// OpenQueue connects to the queue that replicas share, at the start and after each outage. Without it, tasks stay
	// in this process's memory.
	OpenQueue func(context.Context) (*Queue, error)
	// Metrics, when set, is where /metrics is served.
	Metrics       net.Listener
	SweepInterval time.Duration
	// CheckDrift asks for a drift check of every repository, whatever the schedule says.
	CheckDrift <-chan os.Signal
	// DrainTimeout is how long running work may go on after the order to stop. It is then interrupted.
	DrainTimeout time.Duration
	Log          *slog.Logger
}

// replica is one process of the service.
type replica struct {
	Config
	tenants map[string]*tenant
	// broker is nil when no queue is shared.
	broker   *broker
	metrics  *metrics
	draining atomic.Bool
	// unverified counts the bytes of the webhooks in hand.
	unverified atomic.Int64
}

// Serve answers webhooks and sweeps until ctx ends, and then drains.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	working, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()
	r := newReplica(working, config)
	if r.broker != nil {
		if err := r.broker.connect(ctx); err != nil {
			return fmt.Errorf("opening --queue: %w", err)
		}
		defer r.broker.close(ctx)
	}

	taking, stopTaking := context.WithCancel(working)
	defer stopTaking()
	var busy sync.WaitGroup
	if r.broker != nil {
		busy.Go(func() { r.broker.listen(taking) })
	}
	r.startEverywhere(bot.Sweep)
	failed := make(chan error, 2)
	addresses := []any{"address", listener.Addr().String()}
	stops := []func(){serveHTTP(listener, r.publicRoutes(), failed)}
	if r.Metrics != nil {
		addresses = append(addresses, "metrics", r.Metrics.Addr().String())
		stops = append(stops, serveHTTP(r.Metrics, r.privateRoutes(), failed))
		for _, t := range r.tenants {
			go t.watchHealth(working, min(healthInterval, r.SweepInterval))
		}
	}
	r.Log.Info("listening", addresses...)

	err := r.sweepUntil(ctx, failed)

	// Webhooks are answered to the last, since a load balancer takes a while to notice.
	r.draining.Store(true)
	stopTaking()
	defer time.AfterFunc(r.DrainTimeout, interrupt).Stop()
	unstarted := map[*tenant][]job{}
	for _, t := range r.tenants {
		unstarted[t] = t.backlog.close()
	}
	r.Log.Info("draining")
	busy.Wait()
	for t, jobs := range unstarted {
		busy.Go(func() {
			t.handOn(jobs)
			t.backlog.runners.Wait()
		})
	}
	busy.Wait()
	for _, stop := range stops {
		stop()
	}
	r.Log.Info("stopped")
	return err
}

func newReplica(working context.Context, config Config) *replica {
	r := &replica{Config: config, tenants: map[string]*tenant{}, metrics: newMetrics(config.Repositories)}
	if r.OpenQueue != nil {
		r.broker = &broker{open: r.OpenQueue, take: r.takeMessage, regained: func() { r.startEverywhere(bot.Sweep) }, log: r.Log}
	}
	for _, name := range r.Repositories {
		r.tenants[name] = r.newTenant(working, name)
	}
	r.metrics.registry.MustRegister(r.gauges())
	return r
}

func serveHTTP(listener net.Listener, routes http.Handler, failed chan<- error) (stop func()) {
	// GitHub gives up on a delivery after 10 seconds, and Enterprise Server after 30.
	server := &http.Server{Handler: routes, ReadTimeout: 30 * time.Second, WriteTimeout: 35 * time.Second}
	go func() { failed <- server.Serve(listener) }()
	return func() {
		brief, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		if server.Shutdown(brief) != nil {
			// The work of a delivery that is cut off is found by a sweep.
			_ = server.Close()
		}
	}
}

func (r *replica) reachesQueue() bool { return r.broker == nil || r.broker.isUp() }

func (r *replica) takeMessage(body []byte) {
	m, err := parseMessage(body)
	if err == nil && len(m.Jobs) == 0 {
		return
	}
	t := r.tenants[m.Repository]
	if err == nil && t == nil {
		err = fmt.Errorf("%.200q is not among those given with --repository", m.Repository)
	}
	if err != nil {
		r.metrics.dropped.Inc()
		r.Log.Warn("a message was dropped", "error", err)
		return
	}
	t.keep(m.Jobs)
}

func (r *replica) startEverywhere(flow bot.Flow) {
	for _, t := range r.tenants {
		t.keep(jobsFor("", bot.Task{Flow: flow}))
	}
}

// sweepUntil sweeps on every replica, so that sweeps need neither a leader nor the queue.
func (r *replica) sweepUntil(ctx context.Context, failed <-chan error) error {
	// Replicas that started together drift apart, and then seldom find the same work.
	for ticks := time.Tick(r.SweepInterval - rand.N(r.SweepInterval)/10); ; {
		select {
		case <-ticks:
			r.startEverywhere(bot.Sweep)
		case <-r.CheckDrift:
			r.startEverywhere(bot.Drift)
			r.Log.Info("a drift check was asked for")
		case err := <-failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}
