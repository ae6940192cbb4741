package histories

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot"
)

func (m mutation) String() string {
	return fmt.Sprintf("%v took %s from %v to %v", m.task, m.label, m.before, m.after)
}

func (m mutation) byHand() bool  { return m.task.Flow == "" }
func (m mutation) isPatch() bool { return m.task.Flow == bot.PullRequest }

// changed returns the properties that a mutation wrote or destroyed.
func (m mutation) changed() []string {
	return slices.DeleteFunc(slices.Clone(compared), func(name string) bool { return m.before[name] == m.after[name] })
}

// trial is one of the bot's mutations, with all that bears on it.
type trial struct {
	*world
	mutation
	// past holds the earlier mutations, current the heads that the task can have seen, and standing the approvals.
	past     []mutation
	current  []head
	standing []*approval
}

// judgeMutations holds each new change to the cloud against promises 1, 2, 3 and 5, and the rules.
func (w *world) judgeMutations() {
	for c := w.cloud; c.judged < len(c.log); c.judged++ {
		m := c.log[c.judged]
		if m.byHand() || maps.Equal(m.before, m.after) {
			continue
		}
		w.seen.add("mutations")
		w.seen.add("mutations: " + string(m.task.Flow))
		t := trial{world: w, mutation: m, past: c.log[:c.judged]}
		for i, h := range w.heads {
			if h.at < m.at && (i == len(w.heads)-1 || w.heads[i+1].at > m.began) {
				t.current = append(t.current, h)
			}
		}
		for _, given := range w.approvals {
			patches := given.by != nil && given.by.verb == "/patch"
			withdrawn := given.by != nil && given.by.deleted != 0 && given.by.deleted < m.began
			if given.at < m.at && !withdrawn && patches == m.isPatch() && (!patches || given.by.thread == m.task.Pull) {
				t.standing = append(t.standing, given)
			}
		}
		t.judge()
	}
}

func (t trial) judge() {
	if last := t.lastChangeTo("Id"); t.before == nil && last.after != nil {
		t.broken(5, "%v, a duplicate of %v", t.mutation, last.after)
	}
	if !slices.ContainsFunc(t.current, t.allowedByRules) {
		t.broken(1, "%v against the rules", t.mutation)
	}
	if !t.isPatch() && !slices.ContainsFunc(t.current, t.isDeclaredBy) {
		t.broken(1, "%v, which the newest commit does not say", t.mutation)
	}
	if t.task.Flow == bot.Drift {
		t.judgePolicy()
		return
	}
	t.judgeShown()
	t.judgeLosses()
	t.spendApprovals()
}

// lastChangeTo returns the mutation that last changed a property of the resource.
func (t trial) lastChangeTo(property string) mutation { return lastChange(t.past, t.label, property) }

func lastChange(log []mutation, label, property string) mutation {
	for _, m := range slices.Backward(log) {
		if m.label == label && m.before[property] != m.after[property] {
			return m
		}
	}
	return mutation{task: bot.Task{Flow: bot.Merge}}
}

func (t trial) allowedByRules(h head) bool {
	stack := stackOf(t.label)
	if h.has(faultyRules) || h.has(appFrozen) && stack == "app" {
		return false
	}
	if !h.has(jobFollows) || stack != "job" || t.task.Flow != bot.Merge {
		return true
	}
	// A value that the cloud has never had shows that the stack ahead is not applied.
	for label, declared := range h.things {
		for _, property := range compared {
			if stackOf(label) == "net" && !slices.ContainsFunc(t.past, func(m mutation) bool { return m.after[property] == declared[property] }) {
				return false
			}
		}
	}
	return true
}

func (t trial) isDeclaredBy(h head) bool {
	declared := h.things[t.label]
	if t.after == nil {
		return declared["Zone"] != t.before["Zone"]
	}
	return declared != nil && !slices.ContainsFunc(t.changed(), func(name string) bool { return declared[name] != t.after[name] })
}

func (t trial) judgePolicy() {
	if !slices.ContainsFunc(t.current, func(h head) bool { return strings.Contains(h.code, stackLine(stackOf(t.label), true)) }) {
		t.broken(3, "%v with no policy", t.mutation)
	}
	if t.after == nil {
		t.broken(2, "%v unasked", t.mutation)
	}
	for _, property := range t.changed() {
		if !t.lastChangeTo(property).byHand() {
			t.broken(1, "%v, though nobody had changed %s by hand", t.mutation, property)
		}
		t.restored = append(t.restored, t.mutation)
	}
}

// judgeShown requires that whoever approved the mutation had it before them.
func (t trial) judgeShown() {
	var shown []operation
	for _, given := range t.standing {
		shown = append(shown, given.operations...)
	}
	switch {
	case t.after == nil:
		if !mentions(shown, t.label, warned) {
			t.broken(2, "%v, and no approved comment warned of that", t.mutation)
		}
		return
	case t.before == nil && !mentions(shown, t.label, exists):
		t.broken(1, "%v, and no approved comment showed a create", t.mutation)
	case t.before != nil && t.before["Peer"] != t.after["Peer"] && !mentions(shown, t.label, "Peer"):
		t.broken(1, "%v, and no approved comment showed a new peer", t.mutation)
	}
	for _, property := range t.changed() {
		from, to := t.before[property], t.after[property]
		// The second half of a replacement is shown against what the first half deleted.
		replaced := t.before == nil && t.lastChangeTo(property).before != nil
		was := t.lastChangeTo(property).before[property]
		if !leadsTo(shown, t.label, property, from, to) && (!replaced || was != to && !leadsTo(shown, t.label, property, was, to)) {
			t.broken(1, "%v, and no approved comment showed that for %s", t.mutation, property)
		}
	}
}

// judgeLosses requires a decision on each value that came from outside the default branch, and is now gone.
func (t trial) judgeLosses() {
	for _, property := range t.changed() {
		last, lost := t.lastChangeTo(property), t.before[property]
		if !last.byHand() && (!last.isPatch() || t.isPatch()) {
			continue
		}
		// Merging code that agrees with the cloud is a decision to keep what is there.
		kept := slices.ContainsFunc(t.heads, func(h head) bool {
			return h.at < t.at && h.things[t.label][property] == lost && (lost != "" || h.at > last.at)
		})
		if !kept && !slices.ContainsFunc(t.standing, func(given *approval) bool { return t.isDecidedBy(given, lost) }) {
			t.broken(3, "%v, and nobody had decided on its %s", t.mutation, property)
		}
	}
}

func (t trial) isDecidedBy(given *approval, lost string) bool {
	if t.isPatch() {
		return showsDrift(driftRows(given.by.saw), t.label, lost)
	}
	// What is absorbed into a resource that the code deletes goes with it.
	return showsDrift(given.reverted, t.label, lost) || t.after == nil && showsDrift(given.absorbed, t.label, lost)
}

// spendApprovals makes an approval good for one mutation, so that a value which comes back needs another.
func (t trial) spendApprovals() {
	for _, given := range t.standing {
		given.operations = slices.DeleteFunc(given.operations, func(o operation) bool {
			return o.label == t.label && slices.Contains(t.changed(), o.property) && o.after == t.after[o.property]
		})
	}
}
