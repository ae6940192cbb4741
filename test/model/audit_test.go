package model_test

import (
	"bytes"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// look runs work as a process that meets no fault, while everything else stands still.
func (h *history) look(work func(*process)) {
	later, order := h.later, h.order
	h.later, h.order = nil, h.idle
	h.start(nil, work)
	h.run()
	h.later, h.order = later, order
}

// audit compares state with the cloud.
func (h *history) audit() {
	var err error
	if h.audited != len(h.published) {
		h.look(func(p *process) {
			contents, loadErr := p.store.Load(p.ctx)
			if err = loadErr; err == nil {
				h.stacks = contents.Stacks
			}
		})
	}
	h.audited = len(h.published)
	if err != nil {
		h.broke(5, "state cannot be read: %v", err)
		return
	}
	h.records = map[string]*model.Record{}
	intended := map[string]bool{}
	for _, stack := range h.stacks {
		for _, record := range stack.Records {
			if !record.Gone() {
				h.records[record.NativeID] = record
			}
		}
		for _, intent := range stack.Intents {
			intended[intent.Token] = true
			if intent.Action == model.Update && intent.Desired["Size"] == nil {
				h.takeForDefault(intent.Record.NativeID)
			}
		}
	}
	for _, id := range h.cloud.IDs() {
		if intended[h.born[id]] {
			delete(h.records, id)
		} else if h.records[id] == nil {
			h.broke(5, "%s is an orphan: state has neither a record of it nor an intent", id)
		}
	}
	h.auditDrift()
}

// auditDrift requires that each hand edit which nobody has decided on shows as drift.
func (h *history) auditDrift() {
	edits := slices.DeleteFunc(h.undecided(), func(edit *handEdit) bool { return h.records[edit.id] == nil || h.failed[edit.id] })
	if len(edits) == 0 {
		return
	}
	var found *model.Plan
	var err error
	h.look(func(p *process) { found, err = p.engine.Drift(p.ctx, nil) })
	if err != nil {
		h.broke(7, "the drift check fails: %v", err)
		return
	}
	for _, edit := range edits {
		if !slices.ContainsFunc(found.Drift(), func(drift model.Drift) bool {
			return model.Contains(drift.Live, func(leaf model.Value) bool { return leaf == edit.value })
		}) {
			h.broke(3, "%s of %s was set by hand to %s, and is not shown as drift", edit.name, edit.id, model.Display(edit.value))
		}
	}
}

// requireEmpty simulates code that has just been applied to some stacks.
func (h *history) requireEmpty(code commit, stacks []string) {
	var again *engine.Simulation
	var err error
	h.look(func(p *process) { again, err = p.engine.Simulate(p.ctx, engine.Request{Source: code.source()}) })
	h.fired["(second simulations)"]++
	if err != nil {
		if len(stacks) == len(code.stacks) {
			h.broke(4, "a second simulation fails: %v", err)
		}
		return
	}
	for _, name := range stacks {
		stack := again.Stack(name)
		if len(stack.Changes) > 0 {
			h.broke(4, "a second simulation of stack %s has %+v", name, *stack.Changes[0])
		} else if stack.Blocked || stack.Pending && !asksAbout(again.Plan, name) {
			h.broke(4, "a second simulation of stack %s has something to record or decide: %+v", name, stack.Drift)
		}
	}
}

// asksAbout reports whether a stack waits for somebody to answer for an unprovable create.
func asksAbout(plan *model.Plan, stack string) bool {
	return slices.ContainsFunc(plan.Warnings, func(w model.Warning) bool {
		return w.Stack == stack && strings.HasPrefix(w.Message, "Nobody can tell")
	})
}

// requireDeclared works out for itself what the code says, and requires the cloud to hold exactly that.
func (h *history) requireDeclared(code commit) {
	live := map[string]model.Object{}
	for _, id := range h.cloud.IDs() {
		properties := h.cloud.Get(id)
		switch who := properties.Text("Who"); {
		case live[who] != nil:
			h.broke(5, "%s is a duplicate of %s", id, who)
		case code.index(who) < 0:
			h.broke(5, "%s is left over from %s", id, who)
		default:
			live[who] = properties
		}
	}
	for _, it := range code.items {
		if it.schema == generator {
			continue
		}
		is := live[it.who]
		want := it.values.With("Id", is["Id"])
		if want["Size"] == nil && h.defaults[is["Size"]] {
			want["Size"] = is["Size"]
		}
		if want["Password"] != nil {
			want["Password"] = model.String(h.secret)
		}
		for name, to := range it.pointers {
			if live[to.who] == nil && name == "Password" {
				// Only those who were sent a generated value know it, and they must agree.
				live[to.who] = model.Object{"Value": model.String(is.Text(name))}
			}
			want = want.With(name, live[to.who][to.property])
		}
		if model.Display(is) != model.Display(want) {
			h.broke(4, "the cloud has %s for %s, and the code says %s", model.Display(is), it.who, model.Display(want))
		}
	}
}

func (h *history) requireNoSecret() {
	for _, text := range h.published {
		for _, secret := range h.secrets {
			if bytes.Contains(text, []byte(secret)) {
				h.broke(6, "a secret is in clear in %s", text)
			}
		}
	}
}
