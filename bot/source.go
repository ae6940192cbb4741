package bot

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
	"github.com/trueup-iac/trueup/engine/source"
)

// source evaluates the formae of a commit or tree under its own rules, and fails if those are at fault. One that has
// no formae declares nothing, and so deletes nothing.
func (r *Repository) source(id string) engine.Source {
	return func(ctx context.Context) (*model.Forma, error) {
		book, err := r.rulesAt(ctx, id)
		if err := cmp.Or(err, book.fault); err != nil {
			return nil, err
		}
		declared, err := r.declare(ctx, id, book.Rules)
		if err != nil {
			return nil, err
		}
		return declared, book.CheckStacks(declared.Stacks)
	}
}

// proposedSource evaluates unmerged code. Its own rules have to be sound, but the base's say which files are formae.
func (r *Repository) proposedSource(tried trial) engine.Source {
	return func(ctx context.Context) (*model.Forma, error) {
		declared, err := r.source(tried.merged)(ctx)
		if err != nil {
			return nil, err
		}
		own, err := r.rulesAt(ctx, tried.merged)
		if err != nil {
			return nil, err
		}
		selecting, _, err := r.selectingRules(ctx, tried)
		if err != nil || slices.Equal(selecting.Files, own.Files) {
			return declared, err
		}
		return r.declare(ctx, tried.merged, selecting)
	}
}

// baseSource evaluates what unmerged code is compared with. Faulty rules do not stop it, so that the pull request
// which mends them answers for its own changes only.
func (r *Repository) baseSource(tried trial) engine.Source {
	return func(ctx context.Context) (*model.Forma, error) {
		selecting, merged, err := r.selectingRules(ctx, tried)
		if err != nil {
			return nil, err
		}
		declared, err := r.declare(ctx, tried.base, selecting)
		if err == nil && !merged {
			// Unmerged rules chose these files, so their targets are not to be contacted.
			declared.Targets = nil
		}
		return declared, err
	}
}

// selectingRules returns the rules that pick a trial's formae: the base's, unless those cannot be read.
func (r *Repository) selectingRules(ctx context.Context, tried trial) (selecting rules.Rules, merged bool, err error) {
	book, err := r.rulesAt(ctx, tried.base)
	if err != nil || book.fault == nil {
		return book.Rules, true, err
	}
	book, err = r.rulesAt(ctx, tried.merged)
	return book.Rules, false, cmp.Or(err, book.fault)
}

func (r *Repository) declare(ctx context.Context, id string, selecting rules.Rules) (*model.Forma, error) {
	tree, err := r.Mirror.Tree(ctx, id)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	return r.editor(selecting).Declare(ctx, tree)
}

// editor reads and edits the formae that some rules select.
func (r *Repository) editor(selecting rules.Rules) source.Editor {
	return source.Editor{Evaluate: func(ctx context.Context, tree fs.FS) (*model.Forma, error) {
		declared, _, err := r.Evaluator.EvaluateUnder(ctx, tree, selecting)
		return declared, err
	}}
}
