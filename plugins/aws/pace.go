package aws

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Rates are in calls a second. AWS publishes no quota for Cloud Control, and each service behind it has its own.
const (
	firstRate   = 100
	lowestRate  = 1
	highestRate = 1000
	// recovery is about how much the rate grows in a second, once AWS has throttled.
	recovery = 10
	// The calls that are in flight together are throttled together, which counts as one signal.
	cutInterval = 250 * time.Millisecond
)

// pace is one target's rate. It doubles each second until AWS first throttles; from then on it halves when throttled
// and grows steadily otherwise.
type pace struct {
	*rate.Limiter

	mu      sync.Mutex
	lastCut time.Time
}

func newPace() *pace { return &pace{Limiter: rate.NewLimiter(firstRate, parallelism)} }

func (p *pace) accepted(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	step := rate.Limit(1)
	if !p.lastCut.IsZero() {
		step = min(step, recovery/p.Limit())
	}
	p.set(now, p.Limit()+step)
}

func (p *pace) throttled(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Sub(p.lastCut) >= cutInterval {
		p.lastCut = now
		p.set(now, p.Limit()/2)
	}
}

// set shrinks the burst with the rate, or a pause would be followed by the very flood that was throttled.
func (p *pace) set(now time.Time, limit rate.Limit) {
	limit = min(max(limit, lowestRate), highestRate)
	p.SetLimitAt(now, limit)
	p.SetBurstAt(now, min(int(limit)/4+1, parallelism))
}
