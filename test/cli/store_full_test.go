package cli

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

// These scripts run a command with as much room for new state as their first argument says.
const (
	// onSmallDisk mounts a disk of that many pages in a namespace of its own, and keeps what was written there.
	onSmallDisk = `mkdir -p .trueup/state && mount -t tmpfs -o "nr_blocks=$1" tmpfs .trueup/state || exit 99
shift; "$@"; status=$?
cp -a .trueup/state .trueup/kept && umount .trueup/state && rmdir .trueup/state && mv .trueup/kept .trueup/state || exit 99
exit $status`
	withSmallFiles = `ulimit -f "$1" && shift && exec "$@"`
)

// crampedShell returns the command line of a script that runs out of room, and the words that say so.
func crampedShell(t *testing.T) (shell []string, cause string) {
	if exec.CommandContext(t.Context(), "unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).Run() == nil {
		return []string{"unshare", "-rm", "sh", "-c", onSmallDisk, "sh"}, "no space left on device"
	}
	t.Log("no disk can be mounted here, so the size of files is limited instead")
	return []string{"sh", "-c", withSmallFiles, "sh"}, "file too large"
}

// ampleRoom, in pages, holds all that the apply writes.
const ampleRoom = 22

// TestAFullDiskLosesNothing tries a first apply on a disk of each size, so that each of its writes is once the one to fail.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	shell, cause := crampedShell(t)
	var refusals atomic.Int32
	// An apply waits a whole lease term for room, so they all wait together.
	var applies sync.WaitGroup
	for room := 1; room <= ampleRoom; room++ {
		applies.Go(func() {
			t.Run(strconv.Itoa(room), func(t *testing.T) {
				p := project{rig.NewProject(t), t}
				p.declare(generated, site("www", "hello"))
				apply := p.Command("apply", "--yes", "--lease-term", "10s")
				cmd := exec.CommandContext(t.Context(), shell[0], slices.Concat(shell[1:], []string{strconv.Itoa(room)}, apply.Args)...)
				cmd.Dir, cmd.Env = apply.Dir, apply.Env
				output, _ := cmd.CombinedOutput()
				require.Contains(t, []int{0, 1}, cmd.ProcessState.ExitCode(), "%s", output)
				if strings.Contains(string(output), cause) {
					require.Less(t, room, ampleRoom, "%s", output)
					require.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s", output)
					refusals.Add(1)
				}
				written := p.Files()

				p.apply()
				require.ElementsMatch(t, []string{"app/password", "app/secret", "app/dir", "app/page"}, p.managed(), "%s", output)
				if secret, found := written["secret.txt"]; found {
					require.Equal(t, secret, p.Read("secret.txt"), "a password that was sent is never forgotten")
				}
			})
		})
	}
	applies.Wait()
	t.Logf("%d applies ran out of room", refusals.Load())
	require.Positive(t, refusals.Load())
}
