package bot

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

// doorVariable narrows the scenarios to one door, serve or action. Unset, each goes through both.
const doorVariable = "TRUEUP_TEST_DOOR"

var throughAction = os.Getenv(doorVariable) == "action"

// alsoThroughAction runs a test once more when it has passed, with the other door. A test cannot call itself, so that
// takes another process.
func alsoThroughAction(t *testing.T) {
	if os.Getenv(doorVariable) != "" {
		return
	}
	t.Cleanup(func() {
		if t.Failed() || t.Skipped() {
			return
		}
		binary, err := rig.Binary()
		require.NoError(t, err)
		pkl, err := rig.Pkl()
		require.NoError(t, err)
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		again := exec.Command(os.Args[0], "-test.v", "-test.timeout=10m", "-test.run="+pattern) //nolint:noctx // The test's context has ended.
		again.Env = append(os.Environ(),
			doorVariable+"=action", rig.BinaryVariable+"="+binary, "PKL_EXEC="+pkl, "GORACE=atexit_sleep_ms=0")
		output, err := again.CombinedOutput()
		if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" (") {
			t.Errorf("it passed through serve, but not with %s=action:\n%s", doorVariable, output)
		}
	})
}
