package source

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// Editor edits a project's own Pkl files.
type Editor struct {
	// Evaluate is the caller's choice of files and evaluator. Edits are proved against what it declares.
	Evaluate func(ctx context.Context, project fs.FS) (*model.Forma, error)
}

// Edits is what absorbing comes to.
type Edits struct {
	// Files holds the whole text of each file that changes.
	Files map[string][]byte
	// Done is the drift that the files take in, and Manual what is left to a person.
	Done   []model.Drift
	Manual []model.Guidance
	// Screen hides the secrets that are written out in the files, for showing them.
	Screen Screen
}

// absorbing is one call of Absorb.
type absorbing struct {
	Editor
	files    *userFiles
	original *model.Forma
	declared map[model.Address]*model.Resource
	listings map[string]*listing
	// added holds the schemas of the resources to add.
	added map[model.Address]*model.Schema
	// beneath holds the properties that resources have without their overrides, if one of those is to be updated.
	beneath     map[model.Address]model.Object
	proved      []*task
	evaluations int
}

// task is one absorption, with the ways to edit it that are left to try.
type task struct {
	model.Absorption
	// resource is nil for one to add.
	resource *model.Resource
	file     *userFile
	ways     []way
	draft    *drafter
	// missed lists the properties that the last try got wrong, and fault says why it failed.
	missed []string
	fault  error
}

// Absorb works out the edits that make the code say what the absorptions ask for, and proves by evaluation that they
// change nothing else. A resource gets all of its edit or, with guidance, none. Absorb writes nothing.
func (e Editor) Absorb(ctx context.Context, project fs.FS, absorptions []model.Absorption) (*Edits, error) {
	edits := &Edits{Files: map[string][]byte{}}
	if len(absorptions) == 0 {
		return edits, nil
	}
	original, err := e.Evaluate(ctx, project)
	if err != nil {
		return nil, err
	}
	r := &absorbing{
		Editor: e, files: newUserFiles(project), original: original,
		declared: byAddress(original), listings: listingsOf(original), added: map[model.Address]*model.Schema{},
	}
	tasks := make([]*task, len(absorptions))
	for i, absorption := range absorptions {
		tasks[i] = r.newTask(absorption)
	}
	open := slices.DeleteFunc(slices.Clone(tasks), (*task).isSettled)
	r.refuseDanglingReferences(open)
	for _, t := range open {
		r.findWays(t)
	}
	if err := r.lookBeneath(ctx, open); err != nil {
		return nil, err
	}
	for _, t := range open {
		r.advance(t)
	}
	if err := r.prove(ctx, inDependencyOrder(open)); err != nil {
		return nil, fmt.Errorf("proving the edits: %w", err)
	}
	edits.Files, edits.Screen = renderAll(r.proved), newScreen(original, absorptions)
	for _, t := range tasks {
		if t.draft != nil || t.isSettled() {
			edits.Done = append(edits.Done, t.Drift...)
		} else {
			edits.Manual = append(edits.Manual, r.guidance(t))
		}
		if len(t.Secret) > 0 {
			edits.Manual = append(edits.Manual, secretGuidance(t))
		}
	}
	return edits, nil
}

// newTask starts from what these files declare, which need not be the very code that was simulated.
func (r *absorbing) newTask(a model.Absorption) *task {
	t := &task{Absorption: a, resource: r.declared[a.Address]}
	if t.resource == nil {
		if a.Before == nil {
			r.added[a.Address] = a.Schema
		}
		return t
	}
	code := t.resource.Properties
	if a.Before != nil && a.After != nil && !model.Equal(code, a.Before) {
		t.After = diff.Rebase(a.Schema.Root(), diff.Move{Code: code, Declared: code, From: a.Before, To: a.After})
	}
	t.Before = code
	return t
}

// isSettled reports whether the code needs no edit.
func (t *task) isSettled() bool {
	if t.resource == nil || t.After == nil {
		return t.resource == nil && t.After == nil
	}
	return diff.Same(t.Schema.Root(), t.Before, t.After)
}

func (r *absorbing) lookBeneath(ctx context.Context, tasks []*task) error {
	if !slices.ContainsFunc(tasks, func(t *task) bool {
		return t.file != nil && t.resource != nil && r.overrideOf(t.file, t.resource) != nil
	}) {
		return nil
	}
	// If the code needs its overrides, their properties count as unset and the proof decides.
	if beneath, err := r.Evaluate(ctx, Overlay(r.files.project, withoutOverrides(r.files.parsed))); err == nil {
		r.beneath = make(map[model.Address]model.Object, len(beneath.Resources))
		for _, resource := range beneath.Resources {
			r.beneath[resource.Address] = resource.Properties
		}
	}
	return context.Cause(ctx)
}

func renderAll(tasks []*task) map[string][]byte {
	revisions := map[*userFile]*revision{}
	for _, t := range tasks {
		f := t.draft.file
		if revisions[f] == nil {
			revisions[f] = &revision{file: f}
		}
		revisions[f].merge(&t.draft.revision)
	}
	files := make(map[string][]byte, len(revisions))
	for f, r := range revisions {
		files[f.name] = r.render()
	}
	return files
}

func byAddress(declared *model.Forma) map[model.Address]*model.Resource {
	resources := make(map[model.Address]*model.Resource, len(declared.Resources))
	for _, resource := range declared.Resources {
		resources[resource.Address] = resource
	}
	return resources
}
