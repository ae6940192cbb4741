package bot

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// narrowApprovals keeps only what was approved or shown of a new commit's plan. What that commit has taken back must
// not stay approved for a later one, however long the stack waits.
func (s *pendingStack) narrowApprovals(plan model.Review) {
	s.Reviews = []model.Review{approvedPart(plan, s.Reviews)}
	s.Confirmed = s.Confirmed.narrowedTo(plan)
	for _, thread := range s.Threads {
		thread.Shown = thread.Shown.narrowedTo(plan)
	}
}

func (s *showing) narrowedTo(plan model.Review) *showing {
	if s == nil {
		return nil
	}
	return &showing{Comment: s.Comment, Reason: s.Reason, Review: approvedPart(plan, []model.Review{s.Review})}
}

func approvedPart(plan model.Review, approvals []model.Review) model.Review {
	unreviewed := map[model.Operation]bool{}
	for _, operation := range model.Unreviewed(plan, approvals) {
		unreviewed[operation] = true
	}
	plan.Operations = slices.DeleteFunc(slices.Clone(plan.Operations), func(o model.Operation) bool { return unreviewed[o] })
	return plan
}

// originAt says on whose behalf the stack is applied from a commit.
func (s *pendingStack) originAt(commit string) model.Origin {
	origin := model.Origin{Commit: commit, PullRequests: slices.Compact(slices.Sorted(slices.Values(s.Origin.PullRequests))), Actor: s.Origin.Actor}
	if s.Confirmed != nil {
		origin.Actor = s.Order.Author
	}
	return origin
}
