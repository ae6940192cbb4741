package bot

import (
	"context"
	"time"
)

// Health is how far a repository's code and infrastructure are from agreeing. It comes from state alone, so it is the
// same in every process.
type Health struct {
	// Broken is set when the default branch could not be simulated.
	Broken bool
	// Held, Failed and Applying count the stacks that the default branch is ahead of.
	Held, Failed, Applying int
	// DriftChecked is when the last check of every stack began, and zero if there has been none.
	DriftChecked time.Time
	// Drifted counts the stacks whose last check found drift, and Unchecked those where it failed.
	Drifted, Unchecked int
}

// Unapplied reports whether the default branch declares anything that is not known to be applied.
func (h Health) Unapplied() bool { return h.Broken || h.Held+h.Failed+h.Applying > 0 }

// Health reads two notes, and waits for no flow.
func (w *Worker) Health(ctx context.Context) (Health, error) {
	r, err := w.open(ctx)
	if err != nil {
		return Health{}, err
	}
	merges, err := ledgerNote.get(ctx, r.Store)
	if err != nil {
		return Health{}, err
	}
	watched, err := watchNote.get(ctx, r.Store)
	if err != nil {
		return Health{}, err
	}
	health := Health{Broken: merges.Broken, DriftChecked: watched.Checked}
	for _, stack := range merges.Stacks {
		switch {
		case stack.isUnderWay():
			health.Applying++
		case stack.Failed:
			health.Failed++
		default:
			health.Held++
		}
	}
	for _, stack := range watched.Stacks {
		if stack.Drifted > 0 {
			health.Drifted++
		}
		if stack.Failure != "" {
			health.Unchecked++
		}
	}
	return health, nil
}
