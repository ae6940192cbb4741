package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/bot/git"
	"github.com/trueup-iac/trueup/engine/model"
)

// checkout is the commit that the code was read at. The zero value is code that is in no git checkout.
type checkout struct {
	folder, head string
	// fault is why git would not say. It matters only for a stack that was applied from a commit.
	fault error
}

func checkoutOf(ctx context.Context, folder string) checkout {
	head, err := git.Head(ctx, folder)
	return checkout{folder, head, err}
}

// rewinds returns a warning for each pending stack that was last applied from a commit that the checkout lacks.
func (c checkout) rewinds(ctx context.Context, plan *model.Plan) ([]model.Warning, error) {
	var warnings []model.Warning
	// Most stacks share their last commit.
	has := map[string]bool{c.head: true}
	for _, stack := range plan.Stacks {
		last := cmp.Or(stack.LastCheckout, stack.LastCommit)
		if last == "" || !stack.Pending || c.head == "" && c.fault == nil {
			continue
		}
		if _, asked := has[last]; !asked {
			err := c.fault
			if err == nil {
				has[last], err = git.Contains(ctx, c.folder, c.head, last)
			}
			if err != nil {
				return nil, fmt.Errorf("checking that this checkout has commit %.12s, which stack %q was last applied from: %w", last, stack.Name, err)
			}
		}
		if !has[last] {
			warnings = append(warnings, model.Warning{Stack: stack.Name, Message: fmt.Sprintf(
				"Stack %q was last applied from commit %.12s, which is not in this checkout's history, so this plan may undo newer work.",
				stack.Name, last)})
		}
	}
	return warnings, nil
}

// rewound returns the stacks that an apply would take back to older code.
func (p *proposal) rewound() (stacks []string) {
	applied := applicable(p.Plan)
	for _, warning := range p.rewinds {
		if slices.Contains(applied, warning.Stack) {
			stacks = append(stacks, warning.Stack)
		}
	}
	return stacks
}
