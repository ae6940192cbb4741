package model_test

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"testing/synctest"
	"time"
)

// class is a sort of request, for placing faults.
type class string

const (
	storeRead  class = "store read"
	storeWrite class = "store write"
	cloudRead  class = "cloud read"
	cloudWrite class = "cloud call"
	// asking is a process that waits for a person.
	asking class = "question"
)

// errDead is what a dead process hears, so that its goroutines end. No store retries a denial.
var errDead = fmt.Errorf("the process is dead: %w", fs.ErrPermission)

// request is a process's wish to touch anything outside itself. Requests are served one at a time on the history's
// own goroutine, in an order that the seed gives, so nothing that they touch needs a lock.
type request struct {
	from  *process
	class class
	name  string
	// accept, if set, sees the request arrive and may refuse it. effect does its work.
	accept, effect func() error
	// key is what a cloud call is about: its token for a create, and otherwise the native id.
	key string
	// served is set once only the answer is left to deliver.
	served bool
	err    error
	answer chan struct{}
}

// ask blocks until the request is served. Like a stopped process, it does not notice meanwhile that its time is up.
func (p *process) ask(r *request) error {
	r.from, r.answer = p, make(chan struct{})
	p.history.arrivals <- r
	<-r.answer
	return r.err
}

// meanwhile is something that happens once a number of further requests have been served.
type meanwhile struct {
	after int
	// key is set for a cloud call that is still running, so that a resume can wait for it.
	key  string
	then func()
}

// longestSilence is far beyond any lease or back-off.
const longestSilence = time.Hour

// run serves requests until every process has ended or is paused.
func (h *history) run() {
	for {
		synctest.Wait()
		for len(h.arrivals) > 0 {
			h.waiting = append(h.waiting, <-h.arrivals)
		}
		ready := slices.DeleteFunc(slices.Clone(h.waiting), func(r *request) bool { return r.from.paused })
		if len(ready) > 0 {
			slices.SortFunc(ready, func(a, b *request) int { return cmp.Or(a.from.number-b.from.number, cmp.Compare(a.name, b.name)) })
			h.serve(pick(h.order, ready...))
			continue
		}
		if !slices.ContainsFunc(h.processes, func(p *process) bool { return !p.paused && !p.ended }) {
			return
		}
		select {
		case r := <-h.arrivals:
			h.waiting = append(h.waiting, r)
		case <-time.After(longestSilence):
			h.broke(7, "a process has said nothing for %s", longestSilence)
			return
		}
	}
}

func (h *history) serve(r *request) {
	p := r.from
	switch {
	case r.served:
	case p.dead && r.class != asking:
		r.err = errDead
	case p.outageEnds.After(time.Now()) && (r.class == storeRead || r.class == storeWrite):
		r.err = errStore
	default:
		if f := p.faultFor(r); f != nil {
			h.fired[f.name+" at a "+string(r.class)]++
			h.say("  %s: %s at %s", p, f.name, r.name)
			f.strike(h, r)
		} else {
			r.carryOut()
		}
	}
	if !p.paused {
		h.waiting = slices.DeleteFunc(h.waiting, func(other *request) bool { return other == r })
		close(r.answer)
	}
	for _, m := range h.later {
		m.after--
	}
	h.catchUp(func(m *meanwhile) bool { return m.after <= 0 })
}

func (r *request) admit() bool {
	if r.served = true; r.accept != nil {
		r.err = r.accept()
	}
	return r.err == nil
}

func (r *request) carryOut() {
	if r.admit() {
		r.err = r.effect()
	}
}

// catchUp lets the things that are due happen.
func (h *history) catchUp(due func(*meanwhile) bool) {
	for i := slices.IndexFunc(h.later, due); i >= 0; i = slices.IndexFunc(h.later, due) {
		m := h.later[i]
		h.later = slices.Delete(h.later, i, i+1)
		m.then()
	}
}

// alive refuses a request whose sender gave up before it went out.
func alive(ctx context.Context) func() error { return ctx.Err }
