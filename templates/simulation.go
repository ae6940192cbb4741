package templates

import "github.com/trueup-iac/trueup/engine/model"

// SimulationView is the simulation of a pull request.
type SimulationView struct {
	Plan *model.Plan
	// Commit is the head that was simulated.
	Commit string
	// Secrets counts a drift pull request's changes to secrets, which the plan lacks. UndecidedSecrets is part of that.
	Secrets, UndecidedSecrets int
	Terms                     Terms
}

// Simulation reports what merging a pull request will do.
func Simulation(view SimulationView) (Report, error) {
	laidOut := newPlanView(view.Plan, view.Commit, nil)
	laidOut.Secrets, laidOut.UndecidedSecrets = view.Secrets, view.UndecidedSecrets
	laidOut.Terms = view.Terms
	return report("simulation", laidOut)
}
