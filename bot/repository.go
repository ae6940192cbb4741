// Package bot holds the flows that keep one repository's pull requests, default branch and infrastructure in
// agreement. A flow knows nothing of how it was started. It reads the truth from GitHub, git and state, does what is
// missing, and stores each result before posting it, so it can be run again at any time and killed at any instant.
package bot

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"github.com/trueup-iac/trueup/bot/git"
	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
	"github.com/trueup-iac/trueup/state"
)

// Repository is everything that the flows use of one repository. Only the evaluator may be shared with another.
type Repository struct {
	GitHub    *github.Client
	Mirror    *git.Mirror
	Store     *state.Store
	Engine    *engine.Engine
	Evaluator *forma.Evaluator
	Log       *slog.Logger
	// DriftInterval is how often every stack is checked for drift, or zero for only when asked.
	DriftInterval time.Duration

	// openingStatus keeps two flows from each opening a status issue.
	openingStatus sync.Mutex
}

// Run carries out a task and returns the tasks that follow from it. An error means that GitHub, git or state was
// out of reach, and that the task should be run again. A fault in the user's code is a result, and is posted.
func (r *Repository) Run(ctx context.Context, task Task) ([]Task, error) {
	settings, err := r.GitHub.Repository(ctx)
	if err != nil {
		return nil, err
	}
	switch task.Flow {
	case PullRequest:
		return r.lookAtPull(ctx, task, settings.DefaultBranch)
	case Merge:
		return r.lookAtBranch(ctx, task, settings.DefaultBranch)
	case Commands:
		return r.readCommands(ctx)
	case Drift:
		return r.lookForDrift(ctx, task, settings.DefaultBranch)
	case Sweep:
		return r.sweep(ctx, settings.DefaultBranch)
	}
	return nil, fmt.Errorf("there is no flow %q", task.Flow)
}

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
