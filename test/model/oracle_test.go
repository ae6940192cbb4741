package model_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// oracle is what the test itself knows to be true. It judges each call as it reaches the cloud, by comparing plain
// values with what people were shown, and uses nothing of the engine's diff or review.
type oracle struct {
	// made holds the native id that each token made, and refused the tokens whose create failed.
	made    map[string]string
	refused map[string]bool
	// born holds the token behind each id, and deleted the ids that trueup has deleted.
	born    map[string]string
	deleted map[string]bool
	// failed holds the ids whose create reported a failure.
	failed map[string]bool
	// newest holds, by stack, the newest commit that has changed the cloud.
	newest map[string]int
	// protected holds the Who of each resource that was applied with protect, which no apply has since set out to lift.
	protected map[string]bool

	edits []*handEdit
	// defaults holds the values of those that cannot be told from a default.
	defaults map[model.Value]bool
	// vanished holds, by id, the hand deletions that nobody has decided on.
	vanished map[string]model.Address

	// published is everything that was stored or said, none of which may hold one of the secrets.
	published [][]byte
	secrets   []string
}

func newOracle() oracle {
	return oracle{
		made: map[string]string{}, refused: map[string]bool{}, born: map[string]string{}, deleted: map[string]bool{},
		failed: map[string]bool{}, newest: map[string]int{}, protected: map[string]bool{},
		vanished: map[string]model.Address{}, defaults: map[model.Value]bool{},
	}
}

func (h *history) created(token, id string, properties model.Object) {
	h.made[token], h.born[id] = id, token
	delete(h.deleted, id)
	delete(h.failed, id)
	h.noteSecret(properties)
	h.say("  %s is made as %s", id, model.Display(properties.With("Password", nil)))
}

func (h *history) noteSecret(sent model.Object) {
	if password := sent.Text("Password"); password != "" && !slices.Contains(h.secrets, password) {
		h.secrets = append(h.secrets, password)
	}
}

func (h *history) requirePrivilege(p *process, what string) {
	if p.pullRequest {
		h.broke(6, "a pull request's simulation tried to %s", what)
	}
}

// approved notes that a process is about to apply some stacks.
func (h *history) approved(p *process, plan *model.Plan, stacks []string) {
	var changes []string
	for _, change := range plan.Changes() {
		changes = append(changes, fmt.Sprint(change.Action, " ", change.Address.Stack, "/", change.Address.Label))
	}
	h.say("  %s plans %q for commit %d, and applies %v", p, changes, p.code.number, stacks)
	for _, it := range p.code.items {
		if !p.patch && !it.protect && slices.Contains(stacks, it.address.Stack) {
			delete(h.protected, it.who)
		}
	}
}

func (h *history) judgeOrder(p *process, stack string) {
	if p.patch {
		return
	}
	if h.newest[stack] > p.code.number {
		h.broke(1, "%s changes stack %s for commit %d, after commit %d has", p, stack, p.code.number, h.newest[stack])
	}
	h.newest[stack] = p.code.number
}

func (h *history) judgeCreate(p *process, sent model.Object) {
	who := sent.Text("Who")
	h.fired["(cloud changes judged)"]++
	if !p.seen.makes(who) {
		h.broke(1, "%s creates %s, which nobody saw", p, who)
		return
	}
	h.judgeOrder(p, p.code.items[p.code.index(who)].address.Stack)
	for _, name := range sent.Names() {
		h.judgeValue(p, who, name, sent[name])
	}
	for id, gone := range h.vanished {
		if gone == p.code.items[p.code.index(who)].address {
			if !p.patch {
				h.broke(3, "%s makes %s again, and nobody has decided on its deletion by hand", p, who)
			}
			delete(h.vanished, id)
		}
	}
}

func (h *history) judgeValue(p *process, who, name string, value model.Value) {
	if !p.seen.leadsTo(who, name, value) {
		h.broke(1, "%s sets %s of %s to %s, which nobody saw", p, name, who, model.Display(value))
	}
	if id, _ := value.(model.String); h.deleted[string(id)] && name != "Name" && name != "Owner" {
		h.broke(2, "%s points %s of %s at %s, which another apply has deleted", p, name, who, id)
	}
}

func (h *history) judgeUpdate(p *process, id string, sent model.Object) {
	live := h.cloud.Get(id)
	who := live.Text("Who")
	h.fired["(cloud changes judged)"]++
	if live == nil {
		return
	}
	if p.code.index(who) < 0 {
		h.broke(1, "%s updates %s, which its code does not declare", p, id)
		return
	}
	h.judgeOrder(p, p.code.items[p.code.index(who)].address.Stack)
	both := maps.Clone(live)
	maps.Copy(both, sent)
	for _, name := range both.Names() {
		if live[name] == sent[name] || h.judgeOverwrite(p, id, name) {
			continue
		}
		h.judgeValue(p, who, name, sent[name])
		if name != "Password" && !p.seen.makes(who) && !p.seen.startsFrom(who, name, live[name]) {
			h.broke(1, "%s changes %s of %s from %s, which nobody saw", p, name, who, model.Display(live[name]))
		}
	}
}

func (h *history) judgeDelete(p *process, id string) {
	live, shown := h.cloud.Get(id), p.seen.destruction(id)
	h.fired["(cloud changes judged)"]++
	switch {
	case live == nil:
		return
	case shown == nil:
		h.broke(2, "%s deletes %s, which nobody saw", p, id)
		return
	case h.protected[live.Text("Who")]:
		h.broke(2, "%s deletes %s, which is protected", p, id)
	}
	// A failed create has no baseline to tell a hand edit by.
	for _, name := range live.Names() {
		if !h.failed[id] {
			h.judgeOverwrite(p, id, name)
		}
	}
	for _, other := range h.cloud.IDs() {
		user := h.cloud.Get(other)
		if user.Text("Link") != id && user.Text("Zone") != id {
			continue
		}
		told := slices.ContainsFunc(p.seen, func(one sight) bool { return one.NativeID == other || one.who == user.Text("Who") })
		// Of a create that cannot be proven, a plan can only warn.
		if unprovable := h.proof == cannotProve && h.records[other] == nil; !told && !unprovable {
			h.broke(2, "%s deletes %s, and nobody was told that %s uses it", p, id, other)
		}
	}
}

// judgeOutcome requires a cause for whatever was not done.
func (h *history) judgeOutcome(p *process, outcome *model.Outcome, err error) {
	if p.dead {
		return
	}
	if err != nil {
		h.say("  %s: %v", p, err)
		h.published = append(h.published, []byte(err.Error()))
		if _, held := errors.AsType[*state.HeldError](err); held || errors.Is(err, engine.ErrStale) {
			h.fired["(applies that were overtaken)"]++
		}
		return
	}
	for _, stack := range outcome.Stacks {
		h.say("  %s: %s %s %v", p, stack.Name, stack.Result, stack.Failures)
		h.published = append(h.published, fmt.Appendf(nil, "%+v", stack))
		if stack.Result == model.Failed && len(stack.Failures) == 0 || stack.Result == model.Succeeded && len(stack.Skipped) > 0 {
			h.broke(7, "%s leaves stack %s undone and gives no cause", p, stack.Name)
		}
	}
}
