package forma

import (
	"context"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheSupervisorEndsIfItsParentWasKilledBeforeItBegan(t *testing.T) {
	unread := filepath.Join(t.TempDir(), "report")
	require.NoError(t, syscall.Mkfifo(unread, 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	require.NoError(t, exec.CommandContext(ctx, "/bin/sh", "-c", supervisor, "sh", unread, "1000000", "60", "true", "server").Run())
}
