package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// touch is what one run recorded about one address, and what older runs had left there.
type touch struct {
	run     *model.PastRun
	address model.Address
	events  []model.Event
	// from is the address that the run renamed the resource from, and to the one that it renamed it to.
	from, to model.Address
	// before is the record that the run started from, and inherited the intent that it found open.
	before    *model.Record
	inherited *model.Intent
	// secretive is a newer record of the resource that holds a secret. What that hides stays hidden in older runs.
	secretive *model.Record
	// looked is set once the event right before the run has been seen.
	looked bool
}

// touchesOf groups a run's events by address. A rename within the stack is one touch, at the new address.
func touchesOf(run *model.PastRun, logged *state.LoggedRun) map[model.Address]*touch {
	touches := map[model.Address]*touch{}
	touchOf := func(address model.Address) *touch {
		if touches[address] == nil {
			touches[address] = &touch{run: run, address: address}
		}
		return touches[address]
	}
	for _, event := range logged.Events {
		if address := event.Subject(); !address.IsZero() {
			touchOf(address).events = append(touchOf(address).events, event)
		}
	}
	for _, t := range touches {
		if put := t.events[0].Put; put != nil && !put.Leftover && touches[put.Former] != nil && touches[put.Former].onlyDrops() {
			t.from, touches[put.Former].to = put.Former, t.address
		}
	}
	for _, failure := range run.Failures {
		if !failure.Address.IsZero() {
			touchOf(failure.Address)
		}
	}
	return touches
}

func (t *touch) onlyDrops() bool { return len(t.events) == 1 && !t.events[0].Drop.IsZero() }

// movedIn returns the address in another stack that the run may have taken the resource from. A record keeps its
// former address for good, so it has only if nothing was at its own address before.
func (t *touch) movedIn() model.Address {
	if len(t.events) > 0 && t.events[0].Put != nil && !t.events[0].Put.Leftover && t.events[0].Put.Former.Stack != t.address.Stack {
		return t.events[0].Put.Former
	}
	return model.Address{}
}

// startsAfresh reports whether the run's own events show that there was no record before it.
func (t *touch) startsAfresh() bool {
	if len(t.events) == 0 || t.events[0].Intend == nil || t.events[0].Intend.Action != model.Create {
		return false
	}
	intent := t.events[0].Intend
	return !intent.Unknown && intent.Record.Revision <= 1 && t.run.Planned.Replace == 0
}

// waiting holds the touches that do not know yet what they started from, by the address that would tell.
type waiting map[model.Address][]*touch

func (w waiting) add(t *touch) {
	switch {
	case !t.from.IsZero():
		// The renamed record is the old one at its new address.
		t.before = t.events[0].Put
	case len(t.events) > 0 && !t.startsAfresh():
		w[t.address] = append(w[t.address], t)
	}
}

// learn takes in the next older run.
func (w waiting) learn(older *state.LoggedRun) {
	for _, event := range slices.Backward(older.Events) {
		address := event.Subject()
		for _, t := range w[address] {
			if !t.looked {
				t.looked, t.inherited = true, event.Intend
			}
			t.before = event.Put
		}
		if event.Put != nil || !event.Drop.IsZero() {
			delete(w, address)
		}
	}
}

// trace returns the newest runs that touched some resources, each with its changes to them.
func (b books) trace(ctx context.Context, addresses []model.Address, limit int) ([]*model.PastRun, error) {
	line, wanted, open := b.newTimeline(), map[model.Address]bool{}, waiting{}
	follow := func(address model.Address) error {
		if address.IsZero() {
			return nil
		}
		wanted[address] = true
		return line.join(ctx, address.Stack)
	}
	for _, address := range addresses {
		if err := follow(address); err != nil {
			return nil, err
		}
	}
	var found [][]*touch
	secretive := map[model.Address]*model.Record{}
	for len(found) < limit || len(open) > 0 {
		stack, logged, err := line.next(ctx)
		if err != nil {
			return nil, err
		} else if logged == nil {
			break
		}
		open.learn(logged)
		var ours []*touch
		for _, t := range touchesOf(pastRun(stack, logged), logged) {
			if len(found) < limit && t.to.IsZero() && (wanted[t.address] || wanted[t.from]) {
				ours = append(ours, t)
			}
		}
		for _, t := range ours {
			open.add(t)
			t.secretive = secretive[t.address]
			if after := t.fold().after; after != nil && after.HoldsSecret() {
				secretive[t.address] = after
			}
			for _, former := range []model.Address{t.from, t.movedIn()} {
				if !former.IsZero() {
					secretive[former] = secretive[t.address]
				}
				if err := follow(former); err != nil {
					return nil, err
				}
			}
		}
		if len(ours) > 0 {
			found = append(found, ours)
		}
	}
	runs := make([]*model.PastRun, len(found))
	for i, touches := range found {
		runs[i] = b.describeAll(touches[0].run, touches)
		runs[i].Failures = slices.DeleteFunc(slices.Clone(runs[i].Failures), func(f model.Failure) bool { return !wanted[f.Address] })
	}
	// A stack that a resource came from joins late, with runs that may be newer than some already found.
	if len(line.logs) > 1 {
		slices.SortStableFunc(runs, func(a, b *model.PastRun) int { return b.Started.Compare(a.Started) })
	}
	return runs, nil
}

// run returns one run with all its changes.
func (b books) run(ctx context.Context, id model.RunID) (*model.PastRun, error) {
	history := b.history(id.Stack)
	if err := history.RewindTo(ctx, id.Position); err != nil {
		return nil, err
	}
	logged, err := history.Next(ctx)
	if logged == nil {
		return nil, err
	}
	run, open := pastRun(id.Stack, logged), waiting{}
	touches := slices.DeleteFunc(slices.Collect(maps.Values(touchesOf(run, logged))), func(t *touch) bool { return !t.to.IsZero() })
	for _, t := range touches {
		open.add(t)
	}
	for len(open) > 0 {
		older, err := history.Next(ctx)
		if err != nil {
			return nil, err
		} else if older == nil {
			break
		}
		open.learn(older)
	}
	return b.describeAll(run, touches), nil
}
