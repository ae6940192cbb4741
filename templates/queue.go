package templates

import "github.com/trueup-iac/trueup/engine/model"

// QueueView is the simulation of a merge queue's commit.
type QueueView struct {
	Plan   *model.Plan
	Commit string
	// Members holds the pull requests in the commit, in the order in which they land.
	Members []int
	// Unreviewed holds the operations that none of them showed.
	Unreviewed []model.Operation
}

type queueView struct {
	*planView
	Members     []int
	Differences list[model.Operation]
}

// Queue reports whether a queued commit does only what its pull requests showed.
func Queue(view QueueView) (Report, error) {
	laidOut := newPlanView(view.Plan, view.Commit, unreviewedMarks([]Hold{{Unreviewed: view.Unreviewed}}))
	return report("queue", queueView{laidOut, view.Members, view.Unreviewed})
}
