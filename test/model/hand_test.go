package model_test

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// handEdit is a value that a person set in the cloud.
type handEdit struct {
	id, name string
	value    model.Value
	serial   int
	decided  bool
}

// meddle changes or deletes a resource by hand.
func (h *history) meddle(random *rand.Rand) {
	ids := h.cloud.IDs()
	if len(ids) == 0 {
		return
	}
	id := pick(random, ids...)
	h.disturbances++
	record := h.records[id]
	settled := record != nil && !record.Incomplete && !record.Leftover && record.Revision > 0
	if settled && !h.cloud.InUse(id) && random.IntN(4) == 0 {
		h.fired["hand deletion"]++
		h.say("  by hand: %s is deleted", id)
		if !h.condemned(id) {
			h.vanished[id] = record.Address
		}
		h.cloud.Remove(id)
		return
	}
	// Until a create is recorded, a property that it did not send cannot be told from a default.
	name := "Note"
	if settled && random.IntN(2) == 0 {
		name = "Size"
	}
	edit := &handEdit{id: id, name: name, value: h.author.value("hand")}
	edit.serial = h.author.serial
	h.fired["hand edit"]++
	h.say("  by hand: %s of %s becomes %s", name, id, model.Display(edit.value))
	h.edits = append(h.edits, edit)
	h.cloud.Edit(id, model.PathTo(name), edit.value)
}

// condemned reports whether any process was allowed to destroy a resource.
func (h *history) condemned(id string) bool {
	return slices.ContainsFunc(h.processes, func(p *process) bool { return p.seen.destruction(id) != nil })
}

// decided notes that a person has seen what is to become of some drift.
func (h *history) decided(drift model.Drift) {
	for _, edit := range h.edits {
		// A resource that a patch made is decided on as a whole.
		whole, _ := drift.Live.(model.Object)
		edit.decided = edit.decided || whole[edit.name] == edit.value || whole == nil && drift.Live == edit.value
	}
	for id, gone := range h.vanished {
		// The resource may have been renamed since, and its label then still starts with its Who.
		who, _, _ := strings.Cut(gone.Label, "-")
		if was, _ := drift.Recorded.(model.Object); len(drift.Path) == 0 && drift.Live == nil && was.Text("Who") == who {
			delete(h.vanished, id)
		}
	}
}

// takeForDefault excuses the hand edits of a resource's Size while an update of it is unsettled. If that update
// took Size away, nothing tells such a value from a default that came back.
func (h *history) takeForDefault(id string) {
	for _, edit := range h.edits {
		if edit.id == id && edit.name == "Size" {
			edit.decided, h.defaults[edit.value] = true, true
		}
	}
}

// undecided returns the hand edits that are in the cloud and wait for a decision.
func (h *history) undecided() []*handEdit {
	return slices.DeleteFunc(slices.Clone(h.edits), func(edit *handEdit) bool {
		return edit.decided || h.cloud.Get(edit.id)[edit.name] != edit.value
	})
}

// judgeOverwrite checks the loss of a property's value. It reports whether that is a hand edit made between the
// apply's last read and its call, which no client of a cloud without conditional writes can see.
func (h *history) judgeOverwrite(p *process, id, name string) (unseeable bool) {
	for _, edit := range h.edits {
		if edit.id != id || edit.name != name || h.cloud.Get(id)[name] != edit.value {
			continue
		}
		if look, looked := p.lastLook[id]; looked && look < edit.serial {
			h.fired["(hand edits between a last read and its call)"]++
			return true
		}
		// A patch does not stop for drift, and a failed create has no baseline. Both have to show what they run over.
		if !edit.decided && (!p.patch && !h.failed[id] || !p.seen.startsFrom(h.cloud.Get(id).Text("Who"), name, edit.value)) {
			h.broke(3, "%s overwrites %s of %s, which was set by hand to %s", p, name, id, model.Display(edit.value))
		}
	}
	return false
}
