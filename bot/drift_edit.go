package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// draft is the content of a drift pull request.
type draft struct {
	driftPull
	files       map[string][]byte
	title, body string
}

var errRestless = errors.New("its live values keep changing, so no edit can be proposed; `ignore` those that a program sets")

// draftOn works out the edit of a commit that absorbs all of a stack's drift, but for what people chose to revert.
func (d *round) draftOn(ctx context.Context, commit, name string, drift []model.Drift, decided []choice) (draft, error) {
	request := engine.Request{Source: engine.Evaluated(d.declared), Stacks: []string{name}}
	if commit != d.head {
		// With people's commits in it, the code is trusted no more than any pull request's.
		request.Source, request.Base = d.proposedSource(trial{base: d.head, merged: commit}), request.Source
	}
	made := draft{driftPull: driftPull{Stack: name}}
	var carried []choice
	merged := d.ledger.ruling().latest()
	for _, change := range drift {
		if chosen := merged[change.ID]; chosen.Decision == model.Revert {
			carried, made.Reverts = append(carried, chosen), append(made.Reverts, change.ID)
		}
	}
	simulated, err := d.simulateDecided(ctx, request, drift, append(carried, decided...))
	if err != nil {
		return draft{}, err
	}
	tree, err := d.Mirror.Tree(ctx, commit)
	if err != nil {
		return draft{}, err
	}
	defer tree.Close()
	edits, err := d.editor(d.book.Rules).Absorb(ctx, tree, simulated.Absorptions())
	if err != nil {
		return draft{}, err
	}
	manual := map[string]bool{}
	for _, guidance := range edits.Manual {
		for _, change := range guidance.Drift {
			manual[change.ID] = true
		}
	}
	made.files = edits.Files
	view := templates.DriftPullView{Stack: name, Edited: len(edits.Files) > 0, Manual: edits.Manual}
	for _, change := range driftIn(simulated.Plan, name) {
		if manual[change.ID] {
			change.Decision = ""
		} else if change.Decision != model.Revert {
			change.Decision, made.Absorbs = model.Absorb, append(made.Absorbs, change.ID)
		}
		if !change.InCode && (model.Holds[model.Secret](change.Live) || model.Holds[model.Secret](change.Recorded)) {
			made.Secrets = append(made.Secrets, change.ID)
		}
		view.Drift = append(view.Drift, change)
		made.Shown = append(made.Shown, model.Drift{ID: change.ID, Address: change.Address, Kind: change.Kind})
	}
	made.title, made.body, err = templates.DriftPull(view)
	return made, err
}

// simulateDecided simulates with a decision on each change. One that moves between two reads takes another try.
func (d *round) simulateDecided(
	ctx context.Context, request engine.Request, drift []model.Drift, decided []choice,
) (*engine.Simulation, error) {
	const tries = 3
	for range tries {
		request.Decisions = map[string]model.Decision{}
		for _, change := range drift {
			request.Decisions[change.ID] = model.Absorb
		}
		for _, chosen := range decided {
			request.Decisions[chosen.Drift] = chosen.Decision
		}
		simulated, err := d.Engine.Simulate(ctx, request)
		if err != nil {
			return nil, err
		}
		drift = driftIn(simulated.Plan, request.Stacks[0])
		if !slices.ContainsFunc(drift, func(change model.Drift) bool { return change.Decision == "" && !change.InCode }) {
			return simulated, nil
		}
	}
	return nil, errRestless
}

func driftIn(plan *model.Plan, name string) []model.Drift {
	if stack := plan.Stack(name); stack != nil {
		return stack.Drift
	}
	return nil
}
