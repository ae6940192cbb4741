package bot

import (
	"context"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
)

// objectionsOn returns the ids of the drift on which a drift pull request's last word was /revert. It reads the
// comments themselves, since a merge can come before the bot has taken in a command or taken out its edit.
func (r *Repository) objectionsOn(ctx context.Context, pull github.Pull) ([]string, error) {
	proposal, err := r.proposalOf(ctx, pull)
	if err != nil || proposal.Stack == "" {
		return nil, err
	}
	comments, err := r.GitHub.Comments(ctx, pull.Number)
	if err != nil {
		return nil, err
	}
	stored, err := choices.get(ctx, r.Store, pull.Number)
	if err != nil {
		return nil, err
	}
	var said []choice
	for _, comment := range comments {
		said = append(said, choicesIn(comment, stored, proposal.Shown)...)
	}
	if len(said) == 0 {
		return nil, nil
	}
	court, err := r.currentAuthority(ctx)
	if err != nil {
		return nil, err
	}
	court.threads[pull.Number] = comments
	said, err = keepIf(said, func(c choice) (bool, error) {
		if stands, err := court.stands(ctx, c.claimOn(pull.Number)); !stands {
			return false, err
		}
		verdict, err := court.judge(ctx, c.Author, c.verb(), proposal.Stack)
		// An objection only holds a stack, so in doubt it counts.
		return !verdict.Refuses() || verdict.Unsure() && c.Decision == model.Revert, err
	})
	var objections []string
	for id, chosen := range (ruling{Choices: said}).latest() {
		if chosen.Decision == model.Revert {
			objections = append(objections, id)
		}
	}
	slices.Sort(objections)
	return objections, err
}

// choicesIn returns what a comment has decided or, if it was not taken in, what it asks for.
func choicesIn(comment github.Comment, stored []choice, shown []model.Drift) (meant []choice) {
	given, found := parseCommand(comment.Body)
	decision := map[verb]model.Decision{absorbVerb: model.Absorb, revertVerb: model.Revert}[given.verb]
	if !found || given.mistyped || decision == "" || len(given.arguments) > maxSelectors {
		return nil
	}
	if meant = slices.DeleteFunc(slices.Clone(stored), func(c choice) bool { return c.Comment != comment.ID }); len(meant) > 0 {
		return meant
	}
	// A wrong selector selects nothing.
	selected, _ := selectDrift(shown, given.arguments)
	for _, drift := range selected {
		meant = append(meant, choice{Drift: drift.ID, Decision: decision, Comment: comment.ID, Author: comment.Author})
	}
	return meant
}

// noteObjections keeps, of the stack's own objections and those that have arrived, the ones that its plan goes against.
// While it has no plan, it keeps them all.
func (s *pendingStack) noteObjections(arrivals []arrival, plan *model.StackPlan) {
	objected := map[string]bool{}
	for _, id := range s.Objections {
		objected[id] = true
	}
	for _, arrived := range arrivals {
		for _, id := range arrived.Objections {
			objected[id] = true
		}
	}
	s.Objections = nil
	if plan.Fault != nil {
		s.Objections = slices.Sorted(maps.Keys(objected))
	}
	for _, drift := range plan.Drift {
		if objected[drift.ID] && (drift.InCode || drift.Decision == model.Absorb) {
			s.Objections = append(s.Objections, drift.ID)
		}
	}
}
