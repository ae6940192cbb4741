package templates

import (
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/trueup-iac/trueup/engine/model"
)

// Mistyped answers a word that resembles a command.
func Mistyped(meant string) (string, error) { return Render("reply.mistyped", meant) }

// TooManySelectors answers a command with more words than the limit.
func TooManySelectors(limit int) (string, error) { return Render("reply.toomany", limit) }

// BadSelector answers a selector that names none of the drift that was shown, or that of several resources.
func BadSelector(wrong *model.SelectorError, shown []model.Drift) (string, error) {
	return Render("reply.selector", struct {
		Selector  string
		Ambiguous list[model.Address]
		Shown     list[model.Drift]
	}{wrong.Selector, wrong.Ambiguous, shown})
}

// Decided answers a command whose decision is stored, and will show in the next simulation.
func Decided(decision model.Decision, drift []model.Drift) (string, error) {
	return Render("reply.decided", struct {
		Decision model.Decision
		Drift    list[model.Drift]
	}{decision, drift})
}

// AbsorbView is what became of an /absorb on an ordinary pull request.
type AbsorbView struct {
	// Drift holds the changes that it covers, and Lapsed counts those whose value has moved since.
	Drift  []model.Drift
	Lapsed int
	// Edits holds the proven edit of each file, and Commit is set if they were pushed. If not, one of Fork, Conflict
	// and Refusal says why.
	Edits          map[string]FileEdit
	Commit         string
	Fork, Conflict bool
	Refusal        error
	// Behind is set when the code to edit is only on the base branch.
	Behind bool
	Manual []model.Guidance
}

// FileEdit is a file's text before and after an edit.
type FileEdit struct{ Before, After string }

// Absorbed reports an /absorb. An edit that was not pushed is shown as a diff, for a person to make.
func Absorbed(view AbsorbView) (string, error) {
	var diffs list[string]
	if view.Commit == "" {
		for _, name := range slices.Sorted(maps.Keys(view.Edits)) {
			diffs = append(diffs, udiff.Unified("a/"+name, "b/"+name, view.Edits[name].Before, view.Edits[name].After))
		}
	}
	return fit("reply.absorbed", struct {
		AbsorbView
		Diffs  list[string]
		Guides list[model.Guidance]
	}{view, diffs, view.Manual}, commentLimit)
}

// AbsorbMessage is the message of the commit that an /absorb makes.
func AbsorbMessage(author string) (string, error) { return Render("reply.message", author) }

// PatchView is what a /patch did.
type PatchView struct {
	// Plan is the patch's simulation. Its warnings say what is left for the merge.
	Plan    *model.Plan
	Commit  string
	Outcome *model.Outcome
}

// Patch reports a /patch.
func Patch(view PatchView) (string, error) {
	result := &mergeView{Commit: view.Commit}
	result.addOutcome(view.Outcome)
	shown := &model.Plan{Warnings: distinct(slices.Concat(view.Plan.Warnings, view.Outcome.Warnings))}
	for _, stack := range view.Plan.Stacks {
		shown.Stacks = append(shown.Stacks, &model.StackPlan{Name: stack.Name, Changes: stack.Changes})
	}
	result.Plan = newPlanView(shown, view.Commit, nil)
	return fit("reply.patch", result, commentLimit)
}
