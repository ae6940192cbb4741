package aws

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPaceFallsFastAndRecovers(t *testing.T) {
	p, now := newPace(), time.Now()
	for range parallelism {
		p.throttled(now)
	}
	assert.EqualValues(t, firstRate/2, p.Limit(), "calls that are throttled together count once")

	for range firstRate / 2 {
		p.accepted(now)
	}
	assert.InDelta(t, firstRate/2+recovery, float64(p.Limit()), 1)

	for range 20 {
		now = now.Add(cutInterval)
		p.throttled(now)
	}
	assert.EqualValues(t, lowestRate, p.Limit())
	assert.Equal(t, 1, p.Burst())

	for range 100_000 {
		p.accepted(now)
	}
	assert.EqualValues(t, highestRate, p.Limit())
}
