package bot

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// maxSelectors bounds the words after one /absorb or /revert.
const maxSelectors = 100

// takeDecision turns an /absorb or a /revert into choices on the drift that its author had been shown.
func (r *Repository) takeDecision(ctx context.Context, s summons, decision model.Decision) ([]Task, error) {
	switch {
	case s.pull.Number == statusThread || s.pull.MergeCommit != "":
		return r.leadToDriftPull(ctx, s)
	case !s.pull.Open:
		return nil, r.notify(ctx, s, templates.Closed)
	case len(s.arguments) > maxSelectors:
		body, err := templates.TooManySelectors(maxSelectors)
		return nil, r.reply(ctx, s, body, err)
	}
	proposal, err := r.proposalOf(ctx, s.pull)
	if err != nil {
		return nil, err
	}
	chosen, err := r.meantDrift(ctx, s, proposal, decision)
	if len(chosen) == 0 || err != nil {
		return nil, err
	}
	stacks := make([]string, len(chosen))
	for i, d := range chosen {
		stacks[i] = d.Address.Stack
	}
	if permitted, err := r.permits(ctx, s, stacks); !permitted {
		return nil, err
	}
	if err := r.storeChoices(ctx, s, chosen, decision); err != nil {
		return nil, err
	}
	next := []Task{{Flow: PullRequest, Pull: s.pull.Number}}
	if proposal.Stack != "" {
		next = append(next, Task{Flow: Drift, Stack: proposal.Stack})
	} else if decision == model.Absorb {
		return next, r.addErrand(ctx, s)
	}
	body, err := templates.Decided(decision, chosen)
	return next, r.reply(ctx, s, body, err)
}

// meantDrift returns the drift that a command decides. Where that is none, it has answered the command.
func (r *Repository) meantDrift(ctx context.Context, s summons, proposal driftPull, decision model.Decision) ([]model.Drift, error) {
	shown, err := r.shownBefore(ctx, s.pull.Number, s.comment.ID)
	if err != nil {
		return nil, err
	}
	// A description can be ahead of the simulation, and has no date. An id that was copied from it needs none.
	for _, described := range proposal.Shown {
		if slices.Contains(s.arguments, described.ID) && !slices.ContainsFunc(shown, func(d model.Drift) bool { return d.ID == described.ID }) {
			shown = append(shown, described)
		}
	}
	if len(shown) == 0 {
		return nil, r.notify(ctx, s, templates.Unshown)
	}
	chosen, err := selectDrift(shown, s.arguments)
	if wrong, found := errors.AsType[*model.SelectorError](err); found {
		body, err := templates.BadSelector(wrong, shown)
		return nil, r.reply(ctx, s, body, err)
	}
	// The bot takes its own edit out of a drift pull request, but never edits a person's code back.
	if decision == model.Revert && proposal.Stack == "" {
		if chosen = slices.DeleteFunc(chosen, func(d model.Drift) bool { return d.InCode }); len(chosen) == 0 {
			return nil, r.notify(ctx, s, templates.InCode)
		}
	}
	return chosen, err
}

func (r *Repository) storeChoices(ctx context.Context, s summons, chosen []model.Drift, decision model.Decision) error {
	stored, err := choices.get(ctx, r.Store, s.pull.Number)
	if err != nil || slices.ContainsFunc(stored, func(c choice) bool { return c.Comment == s.comment.ID }) {
		return err
	}
	for _, d := range chosen {
		stored = append(stored, choice{d.ID, d.Address.Stack, decision, s.comment.ID, s.comment.Author})
	}
	// GitHub can list a comment late.
	slices.SortStableFunc(stored, func(a, b choice) int { return cmp.Compare(a.Comment, b.Comment) })
	return choices.put(ctx, r.Store, s.pull.Number, stored)
}

// leadToDriftPull asks for the drift pull requests of the stacks that wait on a merged pull request. With none, and
// on the status issue, which speaks of every stack, it asks for them all.
func (r *Repository) leadToDriftPull(ctx context.Context, s summons) ([]Task, error) {
	current, err := ledgerNote.get(ctx, r.Store)
	if err != nil {
		return nil, err
	}
	var next []Task
	for _, name := range slices.Sorted(maps.Keys(current.Stacks)) {
		if s.pull.Number != statusThread && current.Stacks[name].thread(s.pull.Number) != nil {
			next = append(next, Task{Flow: Drift, Stack: name, Force: true})
		}
	}
	if next == nil {
		next = []Task{{Flow: Drift, Force: true}}
	}
	return next, r.notify(ctx, s, templates.Redirected)
}
