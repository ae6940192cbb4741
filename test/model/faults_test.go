package model_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/trueup-iac/trueup/plugins/resource"
)

var (
	errStore = errors.New("the bucket does not answer")
	// errLost has no code, so it promises nothing.
	errLost = errors.New("the connection broke")
)

// fault is one way for a request to go wrong.
type fault struct {
	name    string
	classes []class
	strike  func(*history, *request)
}

// plannedFault waits for a process's nth request of a class.
type plannedFault struct {
	*fault
	class class
	nth   int
}

var (
	writes  = []class{storeWrite, cloudWrite}
	anyCall = []class{storeWrite, storeWrite, cloudWrite, cloudWrite, cloudRead}

	crashBefore = &fault{"crash before", writes, func(h *history, r *request) { h.crash(r) }}
	crashAfter  = &fault{"crash after", writes, func(h *history, r *request) { r.carryOut(); h.crash(r) }}
	crashDuring = &fault{"crash during", writes, func(h *history, r *request) { h.leaveRunning(r); h.crash(r) }}

	faults = []*fault{
		crashBefore, crashAfter, crashAfter, crashDuring,
		{"pause before", slices.Concat(anyCall, []class{asking, asking}), func(h *history, r *request) { h.pause(r.from) }},
		{"pause after", anyCall, func(h *history, r *request) { r.carryOut(); h.pause(r.from) }},
		{"stop signal", anyCall, func(_ *history, r *request) { r.from.stop(); r.carryOut() }},
		{"error before", []class{storeRead, storeWrite, cloudRead, cloudWrite}, func(_ *history, r *request) { r.err = errLost }},
		{"error after", writes, func(_ *history, r *request) { r.carryOut(); r.err = errLost }},
		{"error, landing late,", writes, func(h *history, r *request) { h.leaveRunning(r); r.err = errLost }},
		{"outage", []class{storeWrite}, func(h *history, r *request) {
			if h.order.IntN(2) == 0 {
				h.leaveRunning(r)
			}
			r.err, r.from.outageEnds = errStore, time.Now().Add(pick(h.order, time.Second, 100*time.Second, 5*time.Minute))
		}},
		{"throttling", []class{cloudRead, cloudWrite}, func(_ *history, r *request) { r.err = resource.Errorf(resource.Transient, "slow down") }},
		{"refusal", []class{cloudRead, cloudWrite}, func(_ *history, r *request) { r.err = resource.Errorf(resource.Denied, "no") }},
		{"failure after", []class{cloudWrite}, func(_ *history, r *request) {
			if r.carryOut(); r.err == nil {
				r.err = resource.Errorf(resource.Failed, "it did not become ready")
			}
		}},
		{"hand edit", slices.Concat(anyCall, []class{asking, asking}), func(h *history, r *request) { h.meddle(h.order); r.carryOut() }},
	}
)

func drawFaults(random *rand.Rand) []plannedFault {
	planned := make([]plannedFault, pick(random, 0, 1, 1, 1, 2, 2, 3))
	for i := range planned {
		f := pick(random, faults...)
		at := pick(random, f.classes...)
		// Early requests are the likeliest to be reached, and any can be struck.
		mean := map[class]float64{storeRead: 15, storeWrite: 5, cloudRead: 5, cloudWrite: 1.5}[at]
		planned[i] = plannedFault{f, at, 1 + int(random.ExpFloat64()*mean)}
	}
	return planned
}

func (p *process) faultFor(r *request) *fault {
	if r.class == asking && r.name != confirming {
		return nil
	}
	p.requests[r.class]++
	for _, planned := range p.faults {
		if planned.class == r.class && planned.nth == p.requests[r.class] {
			if p.recovering && (r.class == storeWrite || r.class == cloudWrite) {
				p.history.fired["(faults in a run that recovers)"]++
			}
			p.history.disturbances++
			return planned.fault
		}
	}
	return nil
}

// leaveRunning has a request accepted now and take effect later, whatever becomes of its sender.
func (h *history) leaveRunning(r *request) {
	if r.admit() {
		h.later = append(h.later, &meanwhile{after: 1 + h.order.IntN(60), key: r.key, then: func() {
			h.say("  %s: %s lands", r.from, r.name)
			h.disturbances++
			_ = r.effect()
		}})
	}
}

// crash kills a process. On this machine its lease is free at once. On another it is never heard from again, and
// its lease has to expire.
func (h *history) crash(r *request) {
	p := r.from
	p.dead, p.paused, r.served, r.err = true, h.order.IntN(2) == 0, true, errDead
	p.stop()
}

// pause stops a process for long enough that others, who wait for its lease to expire, can overtake it.
func (h *history) pause(p *process) {
	p.paused = true
	h.later = append(h.later, &meanwhile{after: 1 + h.order.IntN(150), then: func() {
		h.say("  %s wakes", p)
		h.disturbances++
		p.paused = false
	}})
}
