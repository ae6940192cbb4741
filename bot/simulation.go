package bot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
)

// simulationMarker names a pull request's one comment.
const simulationMarker = "simulation"

// simulation is the note on an open pull request's latest simulation: what it was made from, and how far it got.
type simulation struct {
	Head    string `json:"head"`
	Base    string `json:"base"`
	Deploys bool   `json:"deploys"`
	// Request is the id of the /simulate that it answers.
	Request int64 `json:"request,omitzero"`
	// Agenda is the occasion's.
	Agenda string `json:"agenda,omitzero"`
	// HeadSeen is the id of the newest comment when a fork's head was first seen. A /simulate that names no commit is
	// known to be about this one only if it is later.
	HeadSeen int64 `json:"headSeen,omitzero"`
	// Revisions holds those of the stacks that it shows.
	Revisions map[string]int `json:"revisions,omitempty"`
	// Rules is that of the revisions that it was made under.
	Rules string `json:"rules,omitzero"`
	// Failed is set when there is no plan. That may mend when the default branch moves on from BranchAt.
	Failed   bool   `json:"failed,omitzero"`
	BranchAt string `json:"branchAt,omitzero"`

	// With neither Unposted nor Posted, the simulation is running or was killed.
	Unposted *unposted `json:"unposted,omitzero"`
	Posted   bool      `json:"posted,omitzero"`
}

type unposted struct {
	Result result `json:"result"`
	// Quiet is set when the result is worth no comment, except to correct an earlier one.
	Quiet bool `json:"quiet,omitzero"`
	// Review is nil when the result is not a plan.
	Review *review    `json:"review,omitzero"`
	Drift  []sighting `json:"drift,omitempty"`

	// plan is not stored.
	plan *model.Plan
}

// review is the plan that a pull request showed while it was open.
type review struct {
	Head   string                  `json:"head"`
	Stacks map[string]model.Review `json:"stacks"`
	// After is the id of the newest comment when the plan was first shown. The simulation's comment is edited in
	// place, so its own id says nothing of that.
	After int64 `json:"after,omitzero"`
}

// unreviewed returns the operations of a stack's plan that the review did not show.
func (r review) unreviewed(plan model.Review) []model.Operation {
	return model.Unreviewed(plan, []model.Review{r.Stacks[plan.Stack]})
}

// occasion is everything that decides whether a simulation is due. It is read before simulating, so that whatever
// changes meanwhile makes another one due.
type occasion struct {
	pull github.Pull
	// deploys is set when the pull request goes into the default branch.
	deploys   bool
	request   request
	revisions revisions
	// agenda changes with each decision, each errand that is done, and what a drift pull request proposes.
	agenda string
	// errands holds those that are not done, oldest first.
	errands []errand
}

func (r *Repository) occasionOf(ctx context.Context, pull github.Pull, branch string, current revisions) (occasion, error) {
	request, requestErr := requests.get(ctx, r.Store, pull.Number)
	chosen, chosenErr := choices.get(ctx, r.Store, pull.Number)
	given, givenErr := errands.get(ctx, r.Store, pull.Number)
	book, bookErr := logbooks.get(ctx, r.Store, pull.Number)
	proposal, proposalErr := r.proposalOf(ctx, pull)
	if r.ReadOnly {
		given = nil
	}
	agenda := fmt.Append(nil, len(chosen), len(book.Done), proposal.Absorbs)
	for _, drift := range proposal.Shown {
		agenda = append(agenda, drift.ID...)
	}
	return occasion{
		pull: pull, deploys: pull.Base == branch, request: request, revisions: current,
		agenda:  fmt.Sprintf("%x", sha256.Sum256(agenda)),
		errands: slices.DeleteFunc(given, func(e errand) bool { return slices.Contains(book.Done, e.Comment) }),
	}, cmp.Or(requestErr, chosenErr, givenErr, bookErr, proposalErr)
}

func (s simulation) shows(stack string) bool {
	_, found := s.Revisions[stack]
	return found
}

func (s simulation) answers(now occasion) bool {
	for stack, revision := range s.Revisions {
		if now.revisions.Stacks[stack] != revision {
			return false
		}
	}
	return s.Head == now.pull.Head && s.Base == now.pull.Base && s.Deploys == now.deploys && s.Rules == now.revisions.Rules &&
		s.Request == now.request.Comment && s.Agenda == now.agenda && len(now.errands) == 0 &&
		(!s.Failed || s.BranchAt == now.revisions.Commit)
}

// postSimulation posts a stored result, unless the pull request moves on first.
func (r *Repository) postSimulation(ctx context.Context, pull github.Pull, last simulation) (posted bool, err error) {
	// After a merge, the comment has to stay as the person who merged saw it.
	if same, err := r.isUnchanged(ctx, pull); !same {
		return false, err
	}
	if err := r.setComment(ctx, pull.Number, last.Unposted); err != nil {
		return false, err
	}
	// Still open now, so the comment came before any merge. GitHub's times are too coarse to prove that later.
	if same, err := r.isUnchanged(ctx, pull); !same {
		return false, err
	}
	if last.Unposted.Review != nil {
		err = r.noteShown(ctx, pull.Number, last.Unposted)
	} else {
		err = reviews.delete(ctx, r.Store, pull.Number)
	}
	if err != nil {
		return false, err
	}
	// The check comes last, so that a merge which waits for it finds the review.
	subject := github.Subject{Commit: pull.Head, Pull: pull.Number}
	if err := r.GitHub.SetCheck(ctx, subject, last.Unposted.Result.Check); err != nil {
		return false, err
	}
	last.Unposted, last.Posted = nil, true
	return true, simulations.put(ctx, r.Store, pull.Number, last)
}

func (r *Repository) isUnchanged(ctx context.Context, pull github.Pull) (bool, error) {
	now, err := r.GitHub.Pull(ctx, pull.Number)
	return err == nil && now.Open && now.Head == pull.Head && now.Base == pull.Base, err
}

func (r *Repository) setComment(ctx context.Context, number int, post *unposted) error {
	comments, err := r.GitHub.Comments(ctx, number)
	if err != nil {
		return err
	}
	body := marked(simulationMarker, post.Result.Comment)
	switch earlier, found := findOwn(comments, simulationMarker); {
	case found && earlier.Body != body:
		err = r.GitHub.EditComment(ctx, earlier.ID, body)
	case !found && !post.Quiet:
		_, err = r.GitHub.AddComment(ctx, number, body)
	}
	return err
}
