// Package servers finds the real programs that tests run beside the product.
package servers

import (
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// requiredVariable is set by `make test-servers`, which has installed every program.
const requiredVariable = "TRUEUP_TEST_SERVERS"

// Need returns the path of a program. If there is none it skips the test, or fails it where none may be missing.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv(requiredVariable) == "" {
		t.Skipf("%s is not on PATH; `make test-servers` installs it", program)
	}
	require.NoError(t, err)
	return path
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
