package engine

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// books is the recorded stacks that a command was pointed at.
type books struct {
	*Engine
	all, chosen map[string]*model.StackState
}

// openBooks loads state, and chooses the given stacks, or all when none is given.
func (e *Engine) openBooks(ctx context.Context, stacks []string) (books, error) {
	contents, err := e.config.Store.Load(ctx)
	if err != nil {
		return books{}, err
	}
	chosen := maps.Clone(contents.Stacks)
	maps.DeleteFunc(chosen, func(name string, _ *model.StackState) bool { return len(stacks) > 0 && !slices.Contains(stacks, name) })
	return books{e, contents.Stacks, chosen}, recorded(contents, stacks)
}

func (b books) history(stack string) *state.History { return b.config.Store.History(b.all[stack]) }

// present returns the addresses that have a record or an intent.
func (b books) present() []model.Address {
	var addresses []model.Address
	for _, stack := range b.chosen {
		addresses = slices.AppendSeq(slices.AppendSeq(addresses, maps.Keys(stack.Records)), maps.Keys(stack.Intents))
	}
	return sortedSet(addresses)
}

func sortedSet(addresses []model.Address) []model.Address {
	slices.SortFunc(addresses, model.Address.Compare)
	return slices.Compact(addresses)
}

// lookup is another place to look for a selector that names nothing present. It may return model.ErrNoResource too.
type lookup func(ctx context.Context, selector string) ([]model.Address, error)

// resolve returns the addresses that the selectors name, in order.
func (b books) resolve(ctx context.Context, selectors []string, otherwise ...lookup) ([]model.Address, error) {
	var addresses []model.Address
	present := b.present()
	for _, selector := range selectors {
		chosen, err := model.SelectAddresses(present, selector)
		for _, look := range otherwise {
			if errors.Is(err, model.ErrNoResource) {
				chosen, err = look(ctx, strings.TrimSpace(selector))
			}
		}
		if errors.Is(err, model.ErrNoResource) {
			return nil, model.Problems{{
				Message: err.Error() + " at " + b.config.Store.URL(),
				Advice:  "`trueup inventory` lists the resources, and `trueup history` the runs.",
			}}
		} else if err != nil {
			return nil, err
		}
		addresses = append(addresses, chosen...)
	}
	return sortedSet(addresses), nil
}

var driftIDPattern = regexp.MustCompile(`^[[:xdigit:]]{10}$`)

// byDriftID reads the clouds, which alone can tell whose id it is.
func (b books) byDriftID(ctx context.Context, selector string) ([]model.Address, error) {
	if driftIDPattern.MatchString(selector) {
		found, err := b.Drift(ctx, slices.Collect(maps.Keys(b.chosen)))
		if err != nil {
			return nil, err
		}
		if drift, _ := model.Select(found.Drift(), selector); len(drift) > 0 {
			return []model.Address{drift[0].Address}, nil
		}
	}
	return model.SelectAddresses(nil, selector)
}

// inThePast finds a resource that was deleted, forgotten or renamed, with the addresses that it went on to have.
// A label takes a search of the whole logs.
func (b books) inThePast(ctx context.Context, selector string) ([]model.Address, error) {
	exact, _ := model.ParseAddress(selector)
	seen, renamed := map[model.Address]bool{}, map[model.Address]model.Address{}
	note := func(record *model.Record) {
		if record != nil && !record.Leftover && !record.Former.IsZero() && renamed[record.Former].IsZero() {
			renamed[record.Former] = record.Address
		}
	}
	for _, stack := range b.all {
		for _, record := range stack.Records {
			note(record)
		}
	}
	for name := range b.chosen {
		for history := b.history(name); !seen[exact] && (b.chosen[exact.Stack] == nil || name == exact.Stack); {
			run, err := history.Next(ctx)
			if err != nil {
				return nil, err
			} else if run == nil {
				break
			}
			for _, event := range run.Events {
				if address := event.Subject(); !address.IsZero() {
					seen[address] = true
					note(event.Put)
				}
			}
		}
	}
	found, err := model.SelectAddresses(slices.Collect(maps.Keys(seen)), selector)
	for len(found) > 0 {
		next := renamed[found[len(found)-1]]
		if next.IsZero() || slices.Contains(found, next) {
			break
		}
		found = append(found, next)
	}
	return found, err
}
