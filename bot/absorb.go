package bot

import (
	"context"
	"errors"
	"io/fs"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// absorb commits, to an ordinary pull request's branch, the edit for the drift that the errand's comment chose.
func (t *trip) absorb(ctx context.Context, tried trial) (string, error) {
	ruled, err := t.rulingOf(ctx, t.pull)
	if err != nil {
		return "", err
	}
	request := t.requestFor(tried)
	request.Stacks, request.Decisions = ruled.Stacks, map[string]model.Decision{}
	for id, chosen := range ruled.latest() {
		if chosen.Comment == t.Comment && chosen.verb() == t.Verb && chosen.Author == t.Author {
			request.Decisions[id] = model.Absorb
		}
	}
	if len(request.Decisions) == 0 {
		return wordNotice(templates.Withdrawn)
	}
	simulated, err := t.Engine.Simulate(ctx, request)
	if err != nil {
		return t.fail(err)
	}
	view := templates.AbsorbView{Fork: t.pull.Fork}
	for _, drift := range simulated.Drift() {
		if request.Decisions[drift.ID] != "" {
			view.Drift = append(view.Drift, drift)
		}
	}
	if len(view.Drift) == 0 {
		return wordNotice(templates.Unshown)
	}
	view.Lapsed = len(request.Decisions) - len(view.Drift)
	return t.edit(ctx, tried, simulated.Absorptions(), view)
}

// edit works on the head's own files, since those are what the commit changes.
func (t *trip) edit(ctx context.Context, tried trial, absorptions []model.Absorption, view templates.AbsorbView) (string, error) {
	tree, err := t.Mirror.Tree(ctx, t.pull.Head)
	if err != nil {
		return "", err
	}
	defer tree.Close()
	selecting, _, err := t.selectingRules(ctx, tried)
	if err != nil {
		return "", err
	}
	edits, err := t.editor(selecting).Absorb(ctx, tree, absorptions)
	if err != nil {
		return t.fail(err)
	}
	view.Manual = edits.Manual
	if len(edits.Files) == 0 {
		// The merged code needs an edit and the head's does not, so the other value comes from the base.
		view.Behind = len(edits.Done) > 0
		return templates.Absorbed(view)
	}
	view.Edits = map[string]templates.FileEdit{}
	for name, after := range edits.Files {
		before, err := fs.ReadFile(tree, name)
		if err != nil {
			return "", err
		}
		view.Edits[name] = templates.FileEdit{Before: edits.Screen.Hide(string(before)), After: edits.Screen.Hide(string(after))}
	}
	if !t.pull.Fork {
		if err := t.commit(ctx, tried, edits.Files, &view); err != nil {
			return "", err
		}
	}
	return templates.Absorbed(view)
}

// commit pushes the edit, or says in the view why it could not.
func (t *trip) commit(ctx context.Context, tried trial, files map[string][]byte, view *templates.AbsorbView) error {
	message, err := templates.AbsorbMessage(t.Author)
	if err != nil {
		return err
	}
	id, err := t.Mirror.Commit(ctx, t.pull.Head, files, message)
	if err != nil {
		return err
	}
	if _, conflicts, err := t.Mirror.Merge(ctx, tried.base, id); conflicts != nil || err != nil {
		view.Conflict = true
		return err
	}
	refused := t.Mirror.Push(ctx, t.pull.HeadBranch, t.pull.Head, id)
	if refused == nil {
		view.Commit = id
		return nil
	}
	// If the branch has moved, the edit is made again from there. Otherwise a rule or a permission is in the way.
	if head, err := t.Mirror.FetchPull(ctx, t.pull.Number); head != t.pull.Head || err != nil {
		return errors.Join(refused, err)
	}
	view.Refusal = refused
	return nil
}
