package bot

import (
	"context"
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// choice is a decision on one drifted value. It has no Comment when a drift pull request proposes it.
type choice struct {
	Drift    string         `json:"drift"`
	Stack    string         `json:"stack"`
	Decision model.Decision `json:"decision"`
	Comment  int64          `json:"comment,omitzero"`
	Author   string         `json:"author,omitzero"`
}

// choicesOn returns the decisions that commands have made on a pull request, latest last. Those whose comment no
// longer counts, or whose author the rules now refuse, are left out. Broken rules refuse none: nothing is applied
// under them, and the merge flow judges each decision again by those that mend them.
func (r *Repository) choicesOn(ctx context.Context, pull int) ([]choice, error) {
	stored, err := choices.get(ctx, r.Store, pull)
	if len(stored) == 0 || err != nil {
		return nil, err
	}
	court, err := r.currentAuthority(ctx)
	if err != nil {
		return nil, err
	}
	return keepIf(stored, func(c choice) (bool, error) {
		if court.book.fault != nil {
			return court.stands(ctx, c.claimOn(pull))
		}
		return court.counts(ctx, c.claimOn(pull), c.Stack)
	})
}

func (c choice) verb() verb {
	return map[model.Decision]verb{model.Absorb: absorbVerb, model.Revert: revertVerb}[c.Decision]
}

func (c choice) claimOn(pull int) claim {
	return claim{thread: pull, comment: c.Comment, author: c.Author, verb: c.verb()}
}

func keepIf(all []choice, keeps func(choice) (bool, error)) (kept []choice, err error) {
	for _, chosen := range all {
		if keep, err := keeps(chosen); err != nil {
			return nil, err
		} else if keep {
			kept = append(kept, chosen)
		}
	}
	return kept, nil
}

// ruling is what one or more pull requests say about drift.
type ruling struct {
	// Stacks holds those that they answer for, also where a decision no longer counts.
	Stacks []string `json:"stacks,omitempty"`
	// Choices has the latest last.
	Choices []choice `json:"choices,omitempty"`
	// secrets is a drift pull request's Secrets. Only its own simulation needs them.
	secrets []string
}

// add takes in a later ruling.
func (r *ruling) add(later ruling) {
	r.Stacks, r.Choices = append(r.Stacks, later.Stacks...), append(r.Choices, later.Choices...)
}

func (r *Repository) rulingOf(ctx context.Context, pull github.Pull) (ruling, error) {
	proposal, err := r.proposalOf(ctx, pull)
	if err != nil {
		return ruling{}, err
	}
	stored, err := choices.get(ctx, r.Store, pull.Number)
	if err != nil {
		return ruling{}, err
	}
	ruled := ruling{secrets: proposal.Secrets}
	if proposal.Stack != "" {
		ruled.Stacks = []string{proposal.Stack}
	}
	for _, chosen := range stored {
		ruled.Stacks = append(ruled.Stacks, chosen.Stack)
	}
	ruled.Stacks = slices.Compact(slices.Sorted(slices.Values(ruled.Stacks)))
	for _, id := range proposal.Absorbs {
		ruled.Choices = append(ruled.Choices, choice{Drift: id, Stack: proposal.Stack, Decision: model.Absorb})
	}
	for _, id := range proposal.Reverts {
		ruled.Choices = append(ruled.Choices, choice{Drift: id, Stack: proposal.Stack, Decision: model.Revert})
	}
	commanded, err := r.choicesOn(ctx, pull.Number)
	ruled.Choices = append(ruled.Choices, commanded...)
	return ruled, err
}

// proposalOf returns a proposal with no Stack for a pull request that is not about drift.
func (r *Repository) proposalOf(ctx context.Context, pull github.Pull) (driftPull, error) {
	if !pull.Own {
		return driftPull{}, nil
	}
	proposal, _, err := r.driftPullOf(ctx, pull.Number)
	return proposal, err
}

// latest returns the last choice on each drift id.
func (r ruling) latest() map[string]choice {
	byDrift := map[string]choice{}
	for _, chosen := range r.Choices {
		byDrift[chosen.Drift] = chosen
	}
	return byDrift
}

// inForce returns the choices that a simulation followed, and so leaves out those that have lapsed.
func (r ruling) inForce(drift []model.Drift) (kept []choice) {
	latest := r.latest()
	for _, d := range drift {
		if chosen, found := latest[d.ID]; found && chosen.Decision == d.Decision {
			kept = append(kept, chosen)
		}
	}
	return kept
}

// unseenSecrets counts the changes to secrets that a simulation lacks, and those of them that have no decision.
func (r ruling) unseenSecrets(seen []model.Drift) (all, undecided int) {
	latest := r.latest()
	for _, id := range r.secrets {
		if slices.ContainsFunc(seen, func(d model.Drift) bool { return d.ID == id }) {
			continue
		}
		all++
		// An absorb decides nothing here, since no edit can give the code a secret's value.
		if latest[id].Decision != model.Revert {
			undecided++
		}
	}
	return all, undecided
}

// simulateUnder simulates with a ruling's decisions. An absorb counts only once the code has the value, or a merge
// would record one thing and declare another.
func (r *Repository) simulateUnder(ctx context.Context, request engine.Request, ruled ruling) (*engine.Simulation, error) {
	request.Stacks, request.Decisions = ruled.Stacks, map[string]model.Decision{}
	for id, chosen := range ruled.latest() {
		request.Decisions[id] = chosen.Decision
	}
	simulated, err := r.Engine.Simulate(ctx, request)
	if err != nil {
		return nil, err
	}
	backed := maps.Clone(request.Decisions)
	for _, absorption := range simulated.Absorptions() {
		for _, unedited := range absorption.Drift {
			delete(backed, unedited.ID)
		}
	}
	if len(backed) == len(request.Decisions) {
		return simulated, nil
	}
	request.Decisions = backed
	return r.Engine.Simulate(ctx, request)
}
