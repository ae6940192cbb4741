package plan

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/trueup-iac/trueup/engine/model"
)

// stackType gives a stack's own settings an address, so that a change to them is shown and reviewed like any other.
const stackType = "Formae::Stack"

func (d *Draft) summarise(name string) *model.StackPlan {
	state := d.State(name)
	stack := &model.StackPlan{Name: name, LastCommit: state.LastCommit, LastCheckout: state.LastCheckout}
	if was, is := state.Stack.AutoReconcile, d.stacks[name].AutoReconcile; was != is && d.Mode == model.Reconcile {
		stack.Changes = append(stack.Changes, &model.Change{
			Address: model.Address{Stack: name, Type: stackType, Label: name},
			Action:  model.Update,
			Options: []model.PropertyChange{option("autoReconcile", model.Bool(was), model.Bool(is))},
		})
	}
	for _, u := range d.byStack[name] {
		if !u.managed {
			continue
		}
		if u.change != nil {
			stack.Changes = append(stack.Changes, u.change)
		} else if u.Resource != nil {
			stack.Unchanged++
		}
		stack.Pending = stack.Pending || u.pending()
		// A patch and a destroy decide nothing about drift. They warn of what they run over.
		if d.Mode == model.Reconcile && !d.Destroy {
			stack.Drift = append(stack.Drift, u.drift...)
			stack.Blocked = stack.Blocked || u.undecided()
		}
	}
	if state.Unfinished() {
		stack.Unfinished = state.LastRun
	}
	if d.Mode == model.Reconcile && d.declared[name] {
		stack.Pending = stack.Pending || state.Unfinished() || len(d.Settings(name)) > 0
	}
	return stack
}

// Settings returns the events that bring a stack's recorded settings, targets and schemas up to date. A patch adds
// what its resources lack and changes nothing.
func (d *Draft) Settings(stack string) []model.Event {
	state, overwrite := d.State(stack), d.Mode == model.Reconcile
	var events []model.Event
	if declared := d.stacks[stack]; overwrite && declared != state.Stack {
		events = append(events, model.Event{Stack: &declared})
	}
	targets := d.Targets(stack)
	for _, label := range slices.Sorted(maps.Keys(targets)) {
		was, is := state.Targets[label], targets[label]
		if was == nil || (overwrite || !usesTarget(state, label)) && !SameTarget(was, is) {
			events = append(events, model.Event{Target: is})
		}
	}
	seen := map[string]bool{}
	for _, u := range d.byStack[stack] {
		if u.Resource == nil || seen[u.Address.Type] {
			continue
		}
		seen[u.Address.Type] = true
		if was := state.Schemas[u.Address.Type]; was == nil || overwrite && !sameSchema(was, u.Schema) {
			events = append(events, model.Event{Schema: u.Schema})
		}
	}
	return events
}

func usesTarget(state *model.StackState, label string) bool {
	for _, record := range state.Records {
		if record.Target == label {
			return true
		}
	}
	return false
}

// SameTarget reports whether two targets have the same plugin and settings, whatever their labels.
func SameTarget(a, b *model.Target) bool {
	return a == b || a != nil && b != nil && a.Plugin == b.Plugin && model.Equal(a.Config, b.Config)
}

// sameSchema compares as state would store them, where an empty list and a missing one are alike.
func sameSchema(a, b *model.Schema) bool {
	first, firstErr := json.Marshal(a, model.JSON)
	second, secondErr := json.Marshal(b, model.JSON)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
