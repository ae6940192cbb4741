package templates

import "github.com/trueup-iac/trueup/engine/model"

// SimulationView is the simulation of a pull request.
type SimulationView struct {
	Plan *model.Plan
	// Commit is the head that was simulated.
	Commit string
}

// Simulation reports what merging a pull request will do.
func Simulation(view SimulationView) (Report, error) {
	return report("simulation", newPlanView(view.Plan, view.Commit, nil))
}
