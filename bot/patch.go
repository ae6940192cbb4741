package bot

import (
	"cmp"
	"context"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func (r *Repository) takePatch(ctx context.Context, s summons) ([]Task, error) {
	switch {
	case !s.pull.Open:
		return nil, r.notify(ctx, s, templates.Closed)
	case s.pull.Fork:
		return nil, r.notify(ctx, s, templates.PatchFork)
	case len(s.arguments) > 0:
		return nil, r.notify(ctx, s, templates.PatchArguments)
	}
	shown, err := reviews.get(ctx, r.Store, s.pull.Number)
	if err != nil {
		return nil, err
	}
	var stacks []string
	for name, plan := range shown.Stacks {
		if len(plan.Operations) > 0 {
			stacks = append(stacks, name)
		}
	}
	if permitted, err := r.permits(ctx, s, stacks); !permitted {
		return nil, err
	}
	return []Task{{Flow: PullRequest, Pull: s.pull.Number}}, r.addErrand(ctx, s)
}

// patch applies the pull request's own changes in patch mode, if its author had been shown them.
func (t *trip) patch(ctx context.Context, tried trial) (string, error) {
	if answer, err := t.withdrawal(ctx); answer != "" || err != nil {
		return answer, err
	}
	shown, shownErr := reviews.get(ctx, t.Store, t.pull.Number)
	seen, seenErr := t.shownBefore(ctx, t.pull.Number, t.Comment)
	ruled, ruledErr := t.rulingOf(ctx, t.pull)
	switch err := cmp.Or(shownErr, seenErr, ruledErr); {
	case err != nil:
		return "", err
	case shown.Head != t.pull.Head || shown.After >= t.Comment:
		return wordNotice(templates.PatchUnseen)
	}
	patch, err := t.Engine.SimulatePatch(ctx, t.source(tried.base), t.proposedSource(tried))
	if err != nil {
		return t.fail(err)
	}
	if patch.NoStateAt != "" {
		return wordNotice(templates.PatchNoState)
	}
	whole, err := t.simulateUnder(ctx, t.requestFor(tried), ruled)
	if err != nil {
		return t.fail(err)
	}
	if !shown.showed(patch, whole) || overwritesUnseen(patch, seen) {
		return wordNotice(templates.PatchUnseen)
	}
	return t.applyPatch(ctx, patch)
}

// withdrawal returns the answer to a /patch whose comment no longer stands, and nothing if it does.
func (t *trip) withdrawal(ctx context.Context) (string, error) {
	claimed := claim{thread: t.pull.Number, comment: t.Comment, author: t.Author, verb: patchVerb, exact: true}
	if stands, err := t.authorityUnder(rulebook{}).stands(ctx, claimed); stands || err != nil {
		return "", err
	}
	return wordNotice(templates.Withdrawn)
}

// showed reports whether the review showed every operation of a patch. A patch removes nothing, so it can end at
// another value than the merge would. Such an operation passes if the merge's own, in whole, is still as shown.
func (r review) showed(patch, whole *engine.Simulation) bool {
	changed := changedBy(patch)
	for _, stack := range patch.Stacks {
		merging := whole.Review(stack.Name)
		asShown := map[model.Address]bool{}
		for _, operation := range merging.Operations {
			asShown[operation.Address] = true
		}
		for _, operation := range r.unreviewed(merging) {
			asShown[operation.Address] = false
		}
		for _, operation := range r.unreviewed(patch.Review(stack.Name)) {
			// Drift that a patch finds is not changed by it, and a resumed one finds its own.
			if changed[operation.Address] && !asShown[operation.Address] {
				return false
			}
		}
	}
	return true
}

// overwritesUnseen reports whether a resource that the patch changes has a hand-made change that was not shown.
func overwritesUnseen(patch *engine.Simulation, seen []model.Drift) bool {
	changed, known := changedBy(patch), map[string]bool{}
	for _, d := range seen {
		known[d.ID] = true
	}
	return slices.ContainsFunc(patch.Drift(), func(d model.Drift) bool { return changed[d.Address] && !d.Patched && !known[d.ID] })
}

func changedBy(patch *engine.Simulation) map[model.Address]bool {
	changed := map[model.Address]bool{}
	for _, change := range patch.Changes() {
		changed[change.Address] = true
	}
	return changed
}

func (t *trip) applyPatch(ctx context.Context, patch *engine.Simulation) (string, error) {
	view := templates.PatchView{Plan: patch.Plan, Commit: t.pull.Head, Outcome: &model.Outcome{}}
	names := patch.Applicable(func(*model.StackPlan) bool { return true })
	if len(names) == 0 {
		return templates.Patch(view)
	}
	// The rules are read last of all, so that a freeze which was merged during the simulation counts.
	court, err := t.currentAuthority(ctx)
	if err != nil {
		return "", err
	}
	if verdict, err := court.judge(ctx, t.Author, patchVerb, names...); err != nil {
		return "", err
	} else if verdict.Refuses() {
		return templates.Refused(verdict)
	}
	t.book.Patched = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.book.Patched, names))))
	if err := t.save(ctx); err != nil {
		return "", err
	}
	t.Log.Info("patching", "pull", t.pull.Number, "commit", t.pull.Head, "stacks", names)
	// The origin has no commit, because the stack is still reconciled from the one that it had.
	origin := model.Origin{PullRequests: []int{t.pull.Number}, Actor: t.Author}
	tried, err := t.applyStacks(ctx, patch, engine.ApplyOptions{Stacks: names, Origin: origin})
	if tried.again || err != nil {
		return "", cmp.Or(err, errTryAgain)
	}
	view.Outcome = tried.Outcome
	t.observe(Finding{Flow: PullRequest, Pull: t.pull.Number, Commit: t.pull.Head, Plan: patch.Plan, Outcome: tried.Outcome})
	return templates.Patch(view)
}
