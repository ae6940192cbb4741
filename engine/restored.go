package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
)

// newStackDoubt is how long after a restore a stack with no log may be one that the backup missed.
const newStackDoubt = 30 * 24 * time.Hour

// noteRestoration warns of each create that may repeat one made after the backup that state was restored from. The
// doubt about a stack ends with its first whole reconcile.
func (e *Engine) noteRestoration(ctx context.Context, s *Simulation, contents *state.Contents) (err error) {
	if len(s.Changes()) == 0 {
		return nil
	}
	if s.restored, err = e.config.Store.Restoration(ctx); err != nil || s.restored.Imported.IsZero() {
		return err
	}
	for _, stack := range s.Stacks {
		doubted := time.Since(s.restored.Imported) < newStackDoubt
		if past := contents.Stacks[stack.Name]; past != nil {
			doubted = past.Applied == nil || past.Applied.Started.Before(s.restored.Imported)
		}
		for _, change := range stack.Changes {
			if doubted && change.Action == model.Create {
				// What reads as deleted may have been made again under another id, so no policy creates it unasked.
				stack.Restorable = false
				s.Doubted = append(s.Doubted, change.Address)
				s.Warnings = append(s.Warnings, model.Warning{Stack: stack.Name, Address: change.Address, Message: fmt.Sprintf(
					"State was restored from a backup of %s. If this was created after that, set `adopt` to its id, or it is made a second time.",
					s.restored.Taken.UTC().Format(time.RFC3339))})
			}
		}
	}
	return nil
}

// sinceRestoration keeps a review from before a restore from approving a create, which it may have approved once already.
func (s *Simulation) sinceRestoration(review model.Review) model.Review {
	if s.restored.Imported.IsZero() {
		return review
	}
	for i, operation := range review.Operations {
		if operation.Subject == "create" {
			review.Operations[i].Before = s.restored.Imported.UTC().Format(time.RFC3339Nano)
		}
	}
	return review
}
