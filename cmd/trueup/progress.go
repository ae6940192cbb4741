package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	spinner      = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	redrawPeriod = 100 * time.Millisecond

	eraseLine = "\r\x1b[K"
	// With wrapping off the status stays on one line at any width, so eraseLine takes all of it away.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// progress prints a line as each change ends. A terminal also gets a status line that is redrawn in place, and a log
// a line as each change starts.
type progress struct {
	run     context.Context
	screen  *screen
	total   int
	started time.Time
	stopped chan struct{}
	watcher sync.WaitGroup

	mutex sync.Mutex
	ended int
	// running has the oldest first, which is the one that people wonder about.
	running []*model.Change
}

func startProgress(ctx context.Context, s *screen, total int) *progress {
	p := &progress{run: ctx, screen: s, total: total, started: time.Now(), stopped: make(chan struct{})}
	p.watcher.Go(p.watch)
	return p
}

func (p *progress) watch() {
	ticker := time.NewTicker(redrawPeriod)
	defer ticker.Stop()
	for interrupted := p.run.Done(); ; {
		select {
		case <-p.stopped:
			return
		case <-ticker.C:
			p.draw(func() {})
		case <-interrupted:
			interrupted = nil
			p.draw(func() {
				p.screen.line(alert.of("Stopping once the changes in flight are recorded. Interrupt again to exit now."))
			})
		}
	}
}

func (p *progress) stop() {
	close(p.stopped)
	p.watcher.Wait()
	p.erase()
	_ = p.screen.flush() // As in draw.
}

func (p *progress) report(event model.Progress) {
	p.draw(func() {
		if event.Result == "" {
			p.begin(event.Change)
		} else {
			p.end(event)
		}
	})
}

func (p *progress) begin(change *model.Change) {
	p.running = append(p.running, change)
	if !p.screen.escapes {
		p.screen.line(plain.of("  ", looks[change.Action].doing, " ", change.Address.String()))
	}
}

func (p *progress) end(event model.Progress) {
	p.ended++
	p.running = slices.DeleteFunc(p.running, func(change *model.Change) bool { return change == event.Change })
	look, address := looks[event.Change.Action], event.Change.Address.String()
	switch event.Result {
	case model.Succeeded:
		p.screen.line(green.of("✓ "), plain.of(look.done, " ", address), took(event.Took))
	case model.Failed:
		p.screen.paragraph(alarm.of("✗ "), "    ", look.doing+" "+address+": "+event.Message)
	default:
		// An interruption skips all that is left, which would bury what was done.
		if p.run.Err() == nil {
			p.screen.line(faint.of("· ", string(event.Result), " ", address))
		}
	}
}

// draw lets update print above the status line.
func (p *progress) draw(update func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	update()
	if p.screen.escapes && p.total > 0 {
		p.screen.raw(wrapOff)
		p.screen.write(p.status()...)
		p.screen.raw(wrapOn)
	}
	_ = p.screen.flush() // An apply must not stop half-way because its log is gone.
}

func (p *progress) erase() {
	if p.screen.escapes {
		p.screen.raw(eraseLine)
	}
}

func (p *progress) status() []span {
	elapsed, frames := time.Since(p.started), []rune(spinner)
	frame := frames[int(elapsed/redrawPeriod)%len(frames)]
	spans := []span{cyan.of(fmt.Sprintf("%c %d/%d", frame, p.ended, p.total)), took(elapsed)}
	if len(p.running) > 0 {
		spans = append(spans, plain.of(" ", looks[p.running[0].Action].doing, " ", p.running[0].Address.String()))
	}
	if len(p.running) > 1 {
		spans = append(spans, faint.of(fmt.Sprintf(" and %d more", len(p.running)-1)))
	}
	return spans
}
