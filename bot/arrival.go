package bot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// arrival is a pull request that was merged into the default branch.
type arrival struct {
	Pull   int    `json:"pull"`
	Commit string `json:"commit"`
	Actor  string `json:"actor"`
	// Review is nil when no plan was posted for the final head before the merge.
	Review *review `json:"review,omitzero"`
	Ruling ruling  `json:"ruling,omitzero"`
	// Objections holds the ids of the drift that people had asked to revert, whether or not the bot had acted on that.
	Objections []string `json:"objections,omitempty"`
}

// collect returns the merges in head that the ledger has not had yet, oldest first. A pull request is known by its
// merge commit, which a squash and a rebase have too.
func (r *Repository) collect(ctx context.Context, l *ledger, branch, head string, fetched time.Time) ([]arrival, error) {
	if l.Collected.Since.IsZero() {
		l.Collected.advance(fetched)
	}
	closed, err := r.GitHub.ClosedPulls(ctx, branch, l.Collected.Since)
	if err != nil {
		return nil, err
	}
	var arrivals []arrival
	behind := map[int]int{}
	for _, pull := range closed {
		if !l.Collected.isNew(int64(pull.Number), pull.MergedAt) {
			continue
		}
		if landed, err := r.Mirror.Contains(ctx, head, pull.MergeCommit); err != nil {
			return nil, err
		} else if !landed {
			continue
		}
		if behind[pull.Number], err = r.Mirror.Distance(ctx, head, pull.MergeCommit); err != nil {
			return nil, err
		}
		arrived, err := r.arrivalOf(ctx, pull.Number)
		if err != nil {
			return nil, err
		}
		arrivals = append(arrivals, arrived)
		l.Collected.see(int64(pull.Number), pull.MergedAt)
	}
	l.Collected.advance(fetched)
	slices.SortFunc(arrivals, func(a, b arrival) int { return cmp.Compare(behind[b.Pull], behind[a.Pull]) })
	return arrivals, nil
}

func (r *Repository) arrivalOf(ctx context.Context, number int) (arrival, error) {
	pull, err := r.GitHub.Pull(ctx, number)
	if err != nil {
		return arrival{}, err
	}
	arrived := arrival{Pull: number, Commit: pull.MergeCommit, Actor: pull.MergedBy}
	if arrived.Ruling, err = r.rulingOf(ctx, pull); err != nil {
		return arrival{}, err
	}
	if arrived.Objections, err = r.objectionsOn(ctx, pull); err != nil {
		return arrival{}, err
	}
	shown, err := reviews.get(ctx, r.Store, number)
	if shown.Head == pull.Head {
		arrived.Review = &shown
	}
	return arrived, err
}

// admit gives a pending stack the reviews of the merges that concern it. Nothing says which stacks a merge with no
// review concerns, so it answers for each whose plan is otherwise unexplained.
func (s *pendingStack) admit(arrivals []arrival, plan model.Review) {
	for _, arrived := range arrivals {
		if arrived.Review == nil {
			continue
		}
		if shown, found := arrived.Review.Stacks[plan.Stack]; found {
			s.Reviews, s.Unseen = append(s.Reviews, shown), templates.PlanDiffers
			s.join(arrived)
		}
	}
	if s.accountsFor(plan) {
		return
	}
	for _, arrived := range arrivals {
		if arrived.Review == nil {
			s.Unseen = templates.NotSimulated
			s.join(arrived)
		}
	}
}

func (s *pendingStack) join(arrived arrival) {
	s.Origin.PullRequests, s.Origin.Actor = append(s.Origin.PullRequests, arrived.Pull), arrived.Actor
	s.owe(arrived.Pull)
}
