package kills

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	killsVariable, seedVariable = "TRUEUP_TEST_KILLS", "TRUEUP_TEST_SEED"

	command, action, service = "command", "action", "service"
	folder, bucket           = "folder", "bucket"

	// patience only ends a hang.
	patience = 2 * time.Minute
)

// setting is a door and a kind of store.
type setting struct{ door, store string }

func (s setting) String() string { return s.door + "-" + s.store }

var everySetting = []setting{
	{command, folder}, {command, bucket}, {action, folder}, {action, bucket}, {service, folder}, {service, bucket},
}

// sample returns a few settings for CI, and all in a long run.
func sample(few ...setting) []setting {
	if os.Getenv(killsVariable) != "" {
		return everySetting
	}
	return few
}

func number(t *testing.T, variable string, usual int) int {
	if os.Getenv(variable) == "" {
		return usual
	}
	n, err := strconv.Atoi(os.Getenv(variable))
	require.NoError(t, err, variable)
	return n
}

func arrives(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-time.After(patience):
		return false
	}
}

func await(t *testing.T, event <-chan struct{}) {
	t.Helper()
	require.True(t, arrives(event), "the moment never came")
}
