// Package server is the bot's webhook door. It verifies an event, turns it into tasks and answers at once; the
// flows do the rest in the background.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

// Config is what the service needs.
type Config struct {
	App *github.App
	// Secret signs webhooks. It must not be empty.
	Secret []byte
	// Repositories lists those that are served, as owner/name in lower case. Events of any other are ignored.
	Repositories []string
	// Open puts a repository's parts together, the first time that it has work. After an error it is called again.
	Open          func(context.Context, *github.Client) (*bot.Repository, error)
	SweepInterval time.Duration
	// CheckDrift asks for a drift check of every repository, whatever the schedule says.
	CheckDrift <-chan os.Signal
	// DrainTimeout is how long running work may go on after the order to stop. It is then interrupted.
	DrainTimeout time.Duration
	Log          *slog.Logger
}

// Serve answers webhooks and sweeps until ctx ends, and then drains. Work that had not started is left to the next
// start's sweep.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	working, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()
	queues := map[string]*queue{}
	for _, name := range config.Repositories {
		worker := &bot.Worker{
			Connect: func(ctx context.Context) (*github.Client, error) { return config.App.Connect(ctx, name) },
			Open:    config.Open, Log: config.Log.With("repository", name),
		}
		queues[name] = newQueue(func(task bot.Task) []bot.Task {
			next, _ := worker.Run(working, task)
			return next
		})
	}

	router := echo.New()
	router.POST("/webhook", (&webhook{secret: config.Secret, queues: queues, log: config.Log}).receive)
	router.GET("/healthz", func(c echo.Context) error {
		tasks := 0
		for _, queue := range queues {
			tasks += queue.length()
		}
		return c.JSON(http.StatusOK, map[string]int{"tasks": tasks})
	})
	// GitHub gives up on a delivery after 10 seconds, and Enterprise Server after 30.
	server := &http.Server{Handler: router, ReadTimeout: 30 * time.Second, WriteTimeout: 35 * time.Second}
	addToAll(queues, bot.Sweep)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	config.Log.Info("listening", "address", listener.Addr().String())

	err := sweepUntil(ctx, failed, config, queues)

	defer time.AfterFunc(config.DrainTimeout, interrupt).Stop()
	var draining sync.WaitGroup
	for _, queue := range queues {
		draining.Go(queue.drain)
	}
	config.Log.Info("draining")
	// A delivery that is cut off loses nothing: it would not have been worked on before the next start.
	err = errors.Join(err, server.Close())
	draining.Wait()
	config.Log.Info("stopped")
	return err
}

func addToAll(queues map[string]*queue, flow bot.Flow) {
	for _, queue := range queues {
		queue.add(bot.Task{Flow: flow})
	}
}

func sweepUntil(ctx context.Context, failed <-chan error, config Config, queues map[string]*queue) error {
	for ticks := time.Tick(config.SweepInterval); ; {
		select {
		case <-ticks:
			addToAll(queues, bot.Sweep)
		case <-config.CheckDrift:
			addToAll(queues, bot.Drift)
			config.Log.Info("a drift check was asked for")
		case err := <-failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}
