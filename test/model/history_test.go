package model_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// history is one project's life, from its first commit to a last recovery.
type history struct {
	seed    uint64
	author  *author
	commits []commit
	merged  reviewed
	secret  string

	cloud   *memcloud.Cloud
	proof   proof
	objects map[string][]byte

	// order decides which request is served next, and idle does so for the test's own looks.
	order, idle *rand.Rand
	processes   []*process
	arrivals    chan *request
	waiting     []*request
	later       []*meanwhile
	// disturbances counts whatever may come between an apply and its second simulation.
	disturbances int

	oracle
	// stacks and records, by native id, are state as the last audit found it.
	stacks  map[string]*model.StackState
	records map[string]*model.Record
	// audited is how much had been published by then.
	audited int

	fired  map[string]int
	trace  []string
	broken string
}

func newHistory(seed uint64) *history {
	h := &history{
		seed: seed, author: &author{random: rand.New(rand.NewPCG(seed, 0))}, secret: "the-first-secret",
		cloud: memcloud.New(), objects: map[string][]byte{}, oracle: newOracle(), fired: map[string]int{},
		order: rand.New(rand.NewPCG(seed, 1)), idle: rand.New(rand.NewPCG(seed, 2)), arrivals: make(chan *request, 256),
	}
	h.secrets = []string{h.secret}
	h.proof = pick(h.author.random, looksUp, looksUp, sendsAgain, sendsAgain, cannotProve)
	h.say("after a lost create the provider %s", h.proof)
	first := h.author.first()
	for _, it := range first.items {
		h.say("  %s %s %v (create first: %t, protect: %t)", it.address, model.Display(it.values), it.pointers, it.createFirst, it.protect)
	}
	h.push(first)
	return h
}

func (h *history) say(format string, args ...any) {
	if h.broken == "" {
		h.trace = append(h.trace, fmt.Sprintf(format, args...))
	}
}

// broke keeps the first broken promise.
func (h *history) broke(promise int, format string, args ...any) {
	if h.broken == "" {
		h.broken = fmt.Sprintf("seed %d breaks promise %d: %s", h.seed, promise, fmt.Sprintf(format, args...))
	}
}

func (h *history) report() string { return h.broken + "\n" + strings.Join(h.trace, "\n") }

// play takes the steps, and then recovers. It must run in a synctest bubble.
func (h *history) play(steps ...func()) {
	for i, step := range steps {
		// Each step has its own draws, so that what one happened to meet does not change the next.
		h.author.random, h.order = rand.New(rand.NewPCG(h.seed, uint64(10+2*i))), rand.New(rand.NewPCG(h.seed, uint64(11+2*i)))
		if step(); h.broken == "" {
			h.audit()
		}
		if h.broken != "" {
			break
		}
	}
	if h.broken == "" {
		h.recover()
	}
	h.requireNoSecret()
	for _, p := range h.processes {
		p.dead, p.paused = true, false
		p.stop()
	}
	h.later = nil
	h.run()
	// What is left are timers, such as the grace of calls in flight.
	time.Sleep(time.Minute)
}

// answer deletes what the unprovable creates have made, as their message asks, and then forces an apply.
func (h *history) answer() {
	asked := false
	for _, stack := range h.stacks {
		for _, intent := range stack.Intents {
			if id := h.made[intent.Token]; intent.Unknown && h.born[id] == intent.Token {
				h.cloud.Remove(id)
			}
			asked = asked || intent.Unknown
		}
	}
	// A paused process might yet raise a question that this person has not seen.
	if asked && len(h.later) == 0 {
		h.say("answer for the unprovable creates")
		h.fired["(unprovable creates answered)"]++
		h.runAlone(&command{code: h.head(), force: true})
	}
}

// recover lets whatever is under way end, and then applies the head with no fault, reverting all drift.
func (h *history) recover() {
	h.say("recovery")
	for _, p := range h.processes {
		p.faults = nil
	}
	for len(h.later) > 0 {
		h.catchUp(func(*meanwhile) bool { return true })
		h.run()
	}
	for round := 0; h.broken == ""; round++ {
		c := &command{code: h.head(), decision: model.Revert}
		h.issue(c)
		h.run()
		h.audit()
		if c.err == nil && !c.leavesDrift && !h.unfinished() {
			break
		}
		if round == 4 {
			h.broke(5, "recovery does not come to an end: %v", c.err)
		}
		h.takeBackMoves(c.err)
		h.answer()
	}
	if h.broken == "" {
		h.requireEmpty(h.head(), h.head().stacks)
		h.requireDeclared(h.head())
	}
}

func (h *history) unfinished() bool {
	for _, stack := range h.stacks {
		if stack.Unfinished() {
			return true
		}
	}
	return false
}

// takeBackMoves mends the code where a move is rightly refused, such as an alias that names an interrupted create.
func (h *history) takeBackMoves(refusal error) {
	code := h.head()
	code.items = slices.Clone(code.items)
	for i, it := range code.items {
		if refusal != nil && strings.Contains(refusal.Error(), fmt.Sprintf("its alias names %s, whose create", it.alias)) {
			code.items[i].address, code.items[i].alias = it.alias, model.Address{}
			h.fired["(moves taken back for an interrupted create)"]++
			h.push(code, "take back the move of "+it.who)
		}
		// Undoing a move renames nothing back if the resource was first made at its new address.
		if moved := code.movedAddress(it); refusal != nil && strings.Contains(refusal.Error(), moved.String()+": it is protected") {
			code.items[i].alias = moved
			h.push(code, "give "+it.who+" an alias")
		}
	}
}
