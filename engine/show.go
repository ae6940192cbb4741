package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// Recorded is all that state holds at one address.
type Recorded struct {
	Address model.Address
	// Record is nil while a create has no result, and Intent is nil unless a call has none.
	Record *model.Record
	Intent *model.Intent
	// Target is nil for a generator.
	Target *model.Target
	// Uses and UsedBy give each resource's present address.
	Uses, UsedBy []model.Address
}

// Show returns the runs and the resources that the selectors name. It needs no keeper, and opens no secret.
func (e *Engine) Show(ctx context.Context, selectors []string) ([]*model.PastRun, []Recorded, error) {
	b, err := e.openBooks(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	var runs []*model.PastRun
	var others []string
	for _, selector := range selectors {
		id, isRun := model.ParseRunID(strings.TrimSpace(selector))
		stack := b.all[id.Stack]
		if !isRun || stack == nil {
			others = append(others, selector)
			continue
		}
		var run *model.PastRun
		if id.Position > 0 && id.Position <= stack.Position {
			if run, err = b.run(ctx, id); err != nil {
				return nil, nil, err
			}
		}
		if run == nil {
			return nil, nil, fmt.Errorf("there is no run %s: `trueup history` lists them", id)
		}
		runs = append(runs, run)
	}
	addresses, err := b.resolve(ctx, others, b.byDriftID)
	return runs, b.lookUp(addresses), err
}

func (b books) lookUp(addresses []model.Address) []Recorded {
	uses, usedBy := b.edges()
	found := make([]Recorded, len(addresses))
	for i, address := range addresses {
		stack := b.all[address.Stack]
		found[i] = Recorded{
			Address: address, Record: stack.Records[address], Intent: stack.Intents[address],
			Uses: sortedSet(uses[address]), UsedBy: sortedSet(usedBy[address]),
		}
		found[i].Target = stack.Targets[found[i].Newest().Target]
	}
	return found
}

// Newest returns the record, or without one what the open create would have recorded.
func (r Recorded) Newest() *model.Record {
	if r.Record != nil {
		return r.Record
	}
	return r.Intent.Record
}

// edges returns the recorded dependencies of all stacks, in both directions.
func (b books) edges() (uses, usedBy map[model.Address][]model.Address) {
	// Records that were not written since a rename still use the old address.
	renamed := map[model.Address]model.Address{}
	var records []*model.Record
	for _, stack := range b.all {
		for _, record := range stack.Records {
			if former := b.all[record.Former.Stack]; former != nil && !record.Leftover && former.Records[record.Former] == nil {
				renamed[record.Former] = record.Address
			}
			if !record.Gone() {
				records = append(records, record)
			}
		}
		for _, intent := range stack.Intents {
			records = append(records, intent.Record)
		}
	}
	uses, usedBy = map[model.Address][]model.Address{}, map[model.Address][]model.Address{}
	link := func(user model.Address, addresses []model.Address) {
		for _, used := range addresses {
			if present, ok := renamed[used]; ok {
				used = present
			}
			uses[user], usedBy[used] = append(uses[user], used), append(usedBy[used], user)
		}
	}
	for _, record := range records {
		link(record.Address, record.Uses)
		if record.Patch != nil {
			link(record.Address, record.Patch.Uses)
		}
	}
	return uses, usedBy
}
