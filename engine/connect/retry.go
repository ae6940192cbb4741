package connect

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/trueup-iac/trueup/plugins/resource"
)

// transientPatience is how long a target may keep saying "not now". It covers the usual delay before a new role or
// key is known everywhere.
const transientPatience = 3 * time.Minute

// Retry repeats an attempt, with growing pauses, for as long as it fails as resource.Transient.
func Retry[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	result, err := attempt()
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 15 * time.Second,
	}
	for start := time.Now(); resource.CodeOf(err) == resource.Transient && time.Since(start) < transientPatience; {
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(pauses.NextBackOff()):
			result, err = attempt()
		}
	}
	return result, err
}
