package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
)

// run plays the steps, and cleans up after the last one, a failure or an interruption.
func run(ctx context.Context, out io.Writer, steps []step) error {
	dir, err := os.MkdirTemp("", "trueup-demo-")
	if err != nil {
		return err
	}
	h := &host{dir: dir, ended: make(chan error, 1)}
	go func() {
		d := &demo{host: h, screen: screen{out}}
		for i, next := range steps {
			d.heading(i+1, next.title)
			next.play(d)
		}
		h.ended <- nil
	}()
	select {
	case err = <-h.ended:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	return errors.Join(err, h.cleanUp())
}

// host does for the stand-in and the rig what testing.T does in a test.
type host struct {
	dir   string
	ended chan error

	mu       sync.Mutex
	cleanups []func()
}

func (*host) Helper() {}

func (h *host) Fatalf(format string, args ...any) {
	h.ended <- fmt.Errorf(format, args...)
	runtime.Goexit()
}

func (h *host) Cleanup(cleanup func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cleanups = append(h.cleanups, cleanup)
}

func (h *host) TempDir() string {
	dir, err := os.MkdirTemp(h.dir, "")
	if err != nil {
		h.Fatalf("%w", err)
	}
	return dir
}

func (h *host) cleanUp() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, cleanup := range slices.Backward(h.cleanups) {
		cleanup()
	}
	return os.RemoveAll(h.dir)
}
