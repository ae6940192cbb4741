package bot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// order is a writer's /apply, on its way from the commands flow to the merge flow.
type order struct {
	Comment int64 `json:"comment"`
	Thread  int   `json:"thread"`
	// Issue is the number that Thread has on GitHub, which differs for the status issue.
	Issue  int    `json:"issue"`
	Author string `json:"author"`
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

func (o order) claim() claim {
	return claim{thread: o.Issue, comment: o.Comment, author: o.Author, verb: applyVerb, arguments: o.Stacks, exact: true}
}

// obey confirms the plans that the thread had been shown before the order was written. Each stack that the order
// means and may command is then reported there, so a plan that it did not cover is shown for the next one.
func (p *pass) obey(ctx context.Context, given order) error {
	answer := func(body string, wording error) error {
		p.Outbox = append(p.Outbox, post{Thread: given.Thread, Marker: replyMarker(given.Comment), Body: body})
		return wording
	}
	if stands, err := p.court.stands(ctx, given.claim()); err != nil {
		return err
	} else if !stands {
		return answer(wordNotice(templates.Withdrawn))
	}
	names, understood := p.meantBy(given)
	if !understood {
		return answer(templates.NothingToApply(given.Stacks, slices.Sorted(maps.Keys(p.Stacks))))
	}
	verdict, err := p.court.judge(ctx, given.Author, applyVerb, names...)
	if err != nil {
		return err
	}
	for _, refusal := range verdict.Refusals {
		names = slices.DeleteFunc(names, func(name string) bool { return name == refusal.Stack })
	}
	for _, name := range names {
		p.Stacks[name].confirm(given, p.reviews[name])
	}
	if verdict.Partly = len(names) > 0; verdict.Refuses() {
		return answer(templates.Refused(verdict))
	}
	return nil
}

func (s *pendingStack) confirm(given order, plan model.Review) {
	s.owe(given.Thread)
	shown := s.thread(given.Thread).Shown
	if shown == nil || shown.Comment == 0 || shown.Comment > given.Comment || !shown.covers(plan) {
		return
	}
	// The confirmation that put a stack in line may have answered a warning, which this one has not.
	if s.Confirmed == nil || !shown.Reason.WaitsForStacks() || !s.Confirmed.covers(plan) {
		s.Confirmed, s.Order = shown, given
	}
}

// reviewConfirmations drops those whose /apply no longer counts, and has the stack shown again there.
func (p *pass) reviewConfirmations(ctx context.Context) error {
	for name, stack := range p.Stacks {
		if _, pending := p.reviews[name]; !pending || stack.Confirmed == nil {
			continue
		}
		if counts, err := p.court.counts(ctx, stack.Order.claim(), name); err != nil {
			return err
		} else if !counts {
			stack.Confirmed = nil
			stack.owe(stack.Order.Thread)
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
