package bot

import (
	"context"
	"errors"
	"time"

	"github.com/trueup-iac/trueup/bot/github"
)

// errOvertaken ends the simulation of a pull request that has been pushed to, retargeted or closed.
var errOvertaken = errors.New("the pull request has moved on")

// overtakeInterval is longer than most simulations. An unchanged answer costs none of GitHub's allowance.
const overtakeInterval = 3 * time.Second

// untilOvertaken runs work, and stops it when its result is no longer wanted. It asks GitHub, because the event that
// says so may go to another process, or be lost.
func (r *Repository) untilOvertaken(ctx context.Context, pull github.Pull, work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ticks := time.Tick(overtakeInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				if same, err := r.isUnchanged(ctx, pull); err == nil && !same {
					stop(errOvertaken)
				}
			}
		}
	}()
	err := work(ctx)
	if cause := context.Cause(ctx); errors.Is(cause, errOvertaken) {
		return cause
	}
	return err
}
