package bot

import (
	"context"
	"io/fs"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
)

// source evaluates the formae of a commit or tree. One that has none declares nothing, and so deletes nothing.
func (r *Repository) source(id string) engine.Source {
	return func(ctx context.Context) (*model.Forma, error) {
		tree, err := r.Mirror.Tree(ctx, id)
		if err != nil {
			return nil, err
		}
		defer tree.Close()
		return r.editor().Declare(ctx, tree)
	}
}

// editor reads and edits the formae of a tree.
func (r *Repository) editor() source.Editor {
	return source.Editor{Evaluate: func(ctx context.Context, tree fs.FS) (*model.Forma, error) {
		files, err := forma.Find(tree)
		switch {
		case err != nil:
			return nil, err
		case len(files) == 0:
			return &model.Forma{}, nil
		}
		return r.Evaluator.Evaluate(ctx, tree, files)
	}}
}
