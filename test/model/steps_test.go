package model_test

import (
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

func (h *history) head() commit { return h.commits[len(h.commits)-1] }

func (h *history) push(code commit, said ...string) commit {
	code.number = len(h.commits) + 1
	h.commits = append(h.commits, code)
	h.say("  commit %d: %q", code.number, said)
	return code
}

// next returns an edit of the head, or now and then undoes it.
func (h *history) next() (commit, []string) {
	if len(h.commits) > 1 && h.author.oneIn(8) {
		return h.commits[len(h.commits)-2], []string{"undo"}
	}
	return h.author.edit(h.head())
}

func (h *history) step() {
	pick(h.author.random,
		h.applyEdit, h.applyEdit, h.applyEdit, h.reviewAndMerge, h.reviewAndMerge, h.review, h.merge, h.retry, h.retry,
		h.race, h.race, h.lateCommit, h.patch, h.editByHand, h.editByHand, h.absorb, h.rare)()
}

func (h *history) rare() { pick(h.author.random, h.rotateSecret, h.dropPrecious, h.answer)() }

func (h *history) draw() []plannedFault { return drawFaults(h.author.random) }

func (h *history) editByHand() {
	h.say("a change by hand")
	h.meddle(h.author.random)
}

func (h *history) rotateSecret() {
	h.say("the secret gets a new value")
	h.secret = h.author.fresh("a-secret-") + "-value"
	h.secrets = append(h.secrets, h.secret)
	h.disturbances++
}

// simulateDeciding simulates, and does so again with a decision on any drift that it finds.
func simulateDeciding(p *process, request engine.Request, decision model.Decision) (*engine.Simulation, map[string]model.Decision, error) {
	simulation, err := p.engine.Simulate(p.ctx, request)
	if err != nil || decision == "" || len(simulation.Drift()) == 0 {
		return simulation, nil, err
	}
	request.Decisions = map[string]model.Decision{}
	for _, drift := range simulation.Drift() {
		request.Decisions[drift.ID] = decision
	}
	simulation, err = p.engine.Simulate(p.ctx, request)
	return simulation, request.Decisions, err
}

// command is a person at the command line.
type command struct {
	code     commit
	decision model.Decision
	force    bool
	// only names the one stack that they confirm, if they do not confirm all.
	only   string
	faults []plannedFault

	applied []string
	err     error
	// leavesDrift is set when the code may still differ from the cloud afterwards.
	leavesDrift bool
}

func (h *history) issue(c *command) *process {
	return h.start(c.faults, func(p *process) {
		p.code = c.code
		c.applied, c.err = p.carryOut(job{
			simulate: func() (*engine.Simulation, error) {
				simulation, _, err := simulateDeciding(p, engine.Request{Source: c.code.source(), Force: c.force}, c.decision)
				return simulation, err
			},
			approve: func(simulation *engine.Simulation) func(*model.StackPlan) bool {
				p.seen = h.show(c.code, simulation.Plan)
				c.leavesDrift = slices.ContainsFunc(simulation.Drift(), func(drift model.Drift) bool {
					return drift.Decision != model.Revert && !drift.InCode
				})
				return func(stack *model.StackPlan) bool { return c.only == "" || c.only == stack.Name }
			},
		})
	})
}

// runAlone runs a command and, if nothing else happens meanwhile, checks what it has applied.
func (h *history) runAlone(c *command) {
	before := h.disturbances
	h.issue(c)
	h.run()
	if h.disturbances != before || len(c.applied) == 0 {
		return
	}
	for _, it := range c.code.items {
		h.protected[it.who] = h.protected[it.who] || it.protect && len(h.later) == 0 && slices.Contains(c.applied, it.address.Stack)
	}
	if !c.leavesDrift {
		h.requireEmpty(c.code, c.applied)
	}
}

func (h *history) someCommand(code commit) *command {
	return &command{code: code, decision: pick(h.author.random, "", model.Revert, model.Revert), faults: h.draw()}
}

func (h *history) applyEdit() {
	h.say("apply an edit")
	code, said := h.next()
	h.runAlone(h.someCommand(h.push(code, said...)))
}

func (h *history) retry() {
	h.say("apply the head")
	h.runAlone(h.someCommand(h.head()))
}

func (h *history) lateCommit() {
	code := h.commits[max(0, len(h.commits)-2-h.author.random.IntN(2))]
	h.say("commit %d arrives late", code.number)
	h.runAlone(h.someCommand(code))
}

// race has two commits applied at once, in full or each to a stack of its own.
func (h *history) race() {
	h.say("rivals")
	stacks, apart := h.author.random.Perm(len(h.head().stacks)), h.author.oneIn(2)
	for i := range 2 {
		code, said := h.next()
		c := h.someCommand(h.push(code, said...))
		if apart {
			c.only = code.stacks[stacks[i]]
		}
		h.issue(c)
	}
	h.fired["rival writers"]++
	h.run()
}

// dropPrecious applies a commit without the resource that may be protected, and then undoes that commit.
func (h *history) dropPrecious() {
	if code := h.head(); len(code.items) > 0 && code.items[0].precious {
		h.say("try to delete what may be protected")
		h.runAlone(h.someCommand(h.push(code.without(code.items[0]), "drop "+code.items[0].who)))
		h.push(code, "undo")
		h.push(code)
	}
}

// absorb takes all drift in, and then edits the code or leaves it stale.
func (h *history) absorb() {
	h.say("absorb")
	code, edits := h.head(), h.undecided()
	h.runAlone(&command{code: code, decision: model.Absorb, faults: h.draw()})
	code.items = slices.Clone(code.items)
	for _, edit := range edits {
		if i := code.index(h.cloud.Get(edit.id).Text("Who")); i >= 0 && edit.decided && !h.author.oneIn(3) {
			h.push(code, code.items[i].set(edit.name, edit.value))
			code.items = slices.Clone(code.items)
		}
	}
}

func (h *history) patch() {
	base := h.head()
	code := base
	var said string
	code.items = slices.Clone(base.items)
	if len(code.items) == 0 || h.author.oneIn(3) {
		said = h.author.add(&code, node)
	} else {
		i := h.author.random.IntN(len(code.items))
		said = code.items[i].who + " " + h.author.update(&code, i)
	}
	h.say("patch: %s", said)
	h.start(h.draw(), func(p *process) {
		p.code, p.patch = code, true
		_, _ = p.carryOut(job{
			simulate: func() (*engine.Simulation, error) { return p.engine.SimulatePatch(p.ctx, base.source(), code.source()) },
			approve: func(simulation *engine.Simulation) func(*model.StackPlan) bool {
				p.seen = h.show(code, simulation.Plan)
				return func(*model.StackPlan) bool { return true }
			},
		})
	})
	h.run()
	if h.author.oneIn(2) {
		h.push(code, "the patch")
	}
}
