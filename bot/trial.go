package bot

import (
	"context"
	"fmt"

	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine"
)

// trial is a pull request merged into its base as that is now. GitHub's own test merge is no use for that, since it
// can be hours behind the base.
type trial struct {
	// base is a commit, and merged a tree. With conflicts there is no such tree.
	base, merged string
	conflicts    []string
}

func (r *Repository) tryMerge(ctx context.Context, pull github.Pull) (tried trial, err error) {
	if tried.base, err = r.Mirror.FetchBranch(ctx, pull.Base); err != nil {
		return tried, err
	}
	if head, err := r.Mirror.FetchPull(ctx, pull.Number); err != nil {
		return tried, err
	} else if head != pull.Head {
		return tried, fmt.Errorf("the pull request is at %s, but git has it at %s", pull.Head, head)
	}
	tried.merged, tried.conflicts, err = r.Mirror.Merge(ctx, tried.base, pull.Head)
	return tried, err
}

func (r *Repository) requestFor(tried trial) engine.Request {
	return engine.Request{Source: r.proposedSource(tried), Base: r.baseSource(tried)}
}
