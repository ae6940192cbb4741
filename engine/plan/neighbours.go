package plan

import (
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// UsedStacks returns, in order, the other stacks with resources that a stack's changes depend on.
func (p *Plan) UsedStacks(stack string) []string {
	used := map[string]bool{}
	for _, u := range p.byStack[stack] {
		for _, other := range u.uses {
			if u.pending() && other.Address.Stack != stack {
				used[other.Address.Stack] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// Doomed returns the units of the stacks whose resource is deleted or replaced.
func (p *Plan) Doomed(stacks []string) []*Unit {
	var doomed []*Unit
	for _, stack := range stacks {
		for _, u := range p.byStack[stack] {
			if u.action.Destructive() {
				doomed = append(doomed, u)
			}
		}
	}
	return doomed
}

// UsesDoomed reports whether a state, which may be newer than the plan, uses what the stacks' changes destroy.
func (p *Plan) UsesDoomed(state *model.StackState, stacks []string) bool {
	records := slices.Collect(maps.Values(state.Records))
	for _, intent := range state.Intents {
		records = append(records, intent.Record)
	}
	for _, record := range records {
		for _, address := range recordedUses(record) {
			if used := p.byRecord[address]; used != nil && used.action.Destructive() && slices.Contains(stacks, used.Address.Stack) {
				return true
			}
		}
	}
	return false
}

// usesDoomed reports whether a record uses something that the plan destroys.
func (d *Draft) usesDoomed(record *model.Record) bool {
	return slices.ContainsFunc(recordedUses(record), func(address model.Address) bool {
		return d.byRecord[address] != nil && d.byRecord[address].action.Destructive()
	})
}

// linkIntents notes what interrupted calls may have started to use, which no record says yet.
func (d *Draft) linkIntents() {
	for _, name := range slices.Sorted(maps.Keys(d.States)) {
		intents := d.States[name].Intents
		for _, user := range slices.SortedFunc(maps.Keys(intents), model.Address.Compare) {
			for _, address := range recordedUses(intents[user].Record) {
				if used := d.byRecord[address]; used != nil {
					used.awaitedBy = append(used.awaitedBy, user)
				}
			}
		}
	}
}

// unsettled returns the addresses in other stacks whose interrupted calls have to be settled before the unit changes:
// those that may use what it destroys, and those that may have deleted what it uses.
func (u *Unit) unsettled() []model.Address {
	var addresses []model.Address
	if u.action.Destructive() {
		addresses = slices.Clone(u.awaitedBy)
	}
	for _, used := range u.uses {
		if u.action != "" && used.intent != nil && used.intent.Action == model.Delete {
			addresses = append(addresses, used.Stored.Address)
		}
	}
	return slices.DeleteFunc(addresses, func(address model.Address) bool { return address.Stack == u.Address.Stack })
}

// guardUnsettled refuses a change that waits for a stack which this plan cannot settle.
func (d *Draft) guardUnsettled(u *Unit) {
	for _, address := range u.unsettled() {
		if !d.declared[address.Stack] || d.Mode == model.PatchMode {
			d.refuse(u, "Reconcile that stack first.", "it depends on what became of an interrupted change to %s", address)
		}
	}
}

// guardGone refuses to send a value of a resource whose deletion is absorbed. Only its record still has that value.
func (d *Draft) guardGone(u *Unit) {
	for _, used := range u.uses {
		if u.action == "" || !used.read || used.actual != nil || used.action != "" {
			continue
		}
		sends := func(change model.PropertyChange) bool { return refersTo(u.code[change.Path[0].Field], used) }
		if u.fresh() && refersTo(u.code, used) || slices.ContainsFunc(u.changes, sends) {
			d.refuse(u, "Take the reference out, or revert that deletion.", "it refers to %s, whose deletion is absorbed", used.Address)
		}
	}
}
