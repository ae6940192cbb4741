package bot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/templates"
)

// order is an authorised /apply, on its way from the commands flow to the merge flow.
type order struct {
	Comment int64  `json:"comment"`
	Thread  int    `json:"thread"`
	Author  string `json:"author"`
	// Stacks is as typed. None means those that the thread follows.
	Stacks []string `json:"stacks,omitempty"`
}

func (r *Repository) readOrders(ctx context.Context) ([]order, error) {
	ids, err := orders.list(ctx, r.Store)
	if err != nil {
		return nil, err
	}
	placed := make([]order, len(ids))
	for i, id := range ids {
		if placed[i], err = orders.get(ctx, r.Store, id); err != nil {
			return nil, err
		}
	}
	return placed, nil
}

// obey confirms the plans that the thread had been shown before the order was written. Each stack that the order
// means is then reported there, so a plan that it did not cover is shown for the next one.
func (p *pass) obey(given order) error {
	names, understood := p.meantBy(given)
	if !understood {
		body, err := templates.NothingToApply(given.Stacks, slices.Sorted(maps.Keys(p.Stacks)))
		p.Outbox = append(p.Outbox, post{Thread: given.Thread, Marker: replyMarker(given.Comment), Body: body})
		return err
	}
	for _, name := range names {
		stack := p.Stacks[name]
		stack.owe(given.Thread)
		shown := stack.thread(given.Thread).Shown
		if shown != nil && shown.Comment != 0 && shown.Comment < given.Comment && shown.covers(p.reviews[name]) {
			stack.Confirmed, stack.Origin.Actor = shown, given.Author
		}
	}
	return nil
}

// meantBy returns the pending stacks that an order is about. With one name that is not pending, it is about none.
func (p *pass) meantBy(given order) (names []string, understood bool) {
	pending := slices.Sorted(maps.Keys(p.Stacks))
	for _, typed := range given.Stacks {
		matches := slices.DeleteFunc(slices.Clone(pending), func(name string) bool { return !strings.EqualFold(name, typed) })
		switch {
		case slices.Contains(matches, typed):
			names = append(names, typed)
		case len(matches) == 1:
			names = append(names, matches[0])
		default:
			return nil, false
		}
	}
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Clone(pending), func(name string) bool {
			return p.Stacks[name].thread(given.Thread) == nil
		})
	}
	if len(names) == 0 {
		names = pending
	}
	return names, len(names) > 0
}
