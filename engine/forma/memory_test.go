package forma

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheOwnerThatHoldsMostLosesItsSimulationsFirst(t *testing.T) {
	type use struct {
		owner               string
		simulation, lastTry bool
		size                int64
	}
	for name, c := range map[string]struct {
		uses  []use
		loses []int
	}{
		"all fit":                     {[]use{{"a", true, false, 50}, {"b", true, false, 50}}, nil},
		"many small against one":      {[]use{{"a", true, false, 30}, {"a", true, false, 31}, {"b", true, false, 45}}, []int{1}},
		"a merge outlasts its own":    {[]use{{"a", false, false, 90}, {"a", true, false, 15}, {"a", true, false, 16}}, []int{2, 1}},
		"a merge harms no other":      {[]use{{"a", false, false, 95}, {"b", true, false, 10}}, []int{0}},
		"a second try outlasts first": {[]use{{"a", true, true, 80}, {"a", true, false, 30}}, []int{1}},
	} {
		memory := sharedMemory{limit: 100, users: map[*memoryUser]bool{}}
		var lost []int
		for i, u := range c.uses {
			memory.users[&memoryUser{
				Account: Account{Owner: u.owner, Simulation: u.simulation}, lastTry: u.lastTry,
				size: func() int64 { return u.size }, stop: func() { lost = append(lost, i) },
			}] = true
		}
		memory.enforce()
		require.Equal(t, c.loses, lost, name)
	}
}
