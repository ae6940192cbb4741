package kills

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

const racers = 8

// lanes declares a node for each racer. Commit n sets the value of node n, so an older commit would set some back.
func lanes() files {
	var members strings.Builder
	code := files{}
	for n := range racers {
		fmt.Fprintf(&members, "  new node.Node { label = \"lane-%d\"; name = label; value = import(\"lanes/%[1]d.pkl\").value }\n", n)
		maps.Copy(code, lane(n, "old"))
	}
	maps.Copy(code, inCloud(members.String()))
	return code
}

func lane(n int, value string) files {
	return files{fmt.Sprintf("lanes/%d.pkl", n): fmt.Sprintf("value = %q\n", value)}
}

// requireNewestWon requires that each lane was set once and never set back, by runs whose commits only moved forward.
func (w *world) requireNewestWon(commits []string) {
	w.t.Helper()
	var order []int
	for _, run := range w.requireOneWriterAtATime()[1:] {
		order = append(order, slices.Index(commits, run.Origin.Commit+run.Origin.Checkout))
	}
	w.t.Logf("commits applied: %v", order)
	require.IsIncreasing(w.t, append([]int{-1}, order...))
	require.Equal(w.t, racers-1, order[len(order)-1])
	require.Len(w.t, w.cloud.Mutations(), 2*racers)
	require.Equal(w.t, racers, w.cloud.Count())
	for _, id := range w.cloud.IDs(nodeType) {
		require.Equal(w.t, "new", w.cloud.Get(nodeType, id)["Value"])
	}
	w.requireSettled()
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	env, err := rig.Environment(t.TempDir())
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "git", slices.Concat([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func TestEightCheckoutsRaceAndTheNewestWins(t *testing.T) {
	t.Parallel()
	server := minio.Run(t)
	for _, in := range []setting{{command, folder}, {command, bucket}} {
		t.Run(in.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, in, server)
			w.begin(lanes())
			git(t, w.checkout.Dir, "init")
			var commits []string
			var runs []*exec.Cmd
			for n := range racers {
				w.write(lane(n, "new"))
				git(t, w.checkout.Dir, "add", ".")
				git(t, w.checkout.Dir, "commit", "-m", "Change")
				// Each clone has yet to hear of the commits after its own.
				clone := rig.NewProject(t)
				clone.Env = w.commandLineEnv()
				git(t, clone.Dir, "clone", w.checkout.Dir, ".")
				commits, runs = append(commits, git(t, clone.Dir, "rev-parse", "HEAD")), append(runs, clone.Command("apply", "--yes"))
			}

			// No read is answered until all have made theirs, so that all plan from the same state.
			var reads atomic.Int32
			planned := make(chan struct{})
			w.gates.post(func(p passage) bool {
				if p.kind == read && p.done {
					if reads.Add(1) == racers*racers {
						close(planned)
					}
					return arrives(planned)
				}
				return true
			})
			w.cloud.SetPolls(1)
			outputs := make([]strings.Builder, racers)
			for n, run := range runs {
				run.Stdout, run.Stderr = &outputs[n], &outputs[n]
				require.NoError(t, run.Start())
			}
			for n, run := range runs {
				if run.Wait() != nil {
					require.Contains(t, outputs[n].String(), "lacks the commit last applied")
				}
			}
			w.requireNewestWon(commits)
		})
	}
}

func TestEightJobsRaceAndTheNewestWins(t *testing.T) {
	t.Parallel()
	server := minio.Run(t)
	for _, in := range sample(setting{action, bucket}) {
		if in.door != action {
			continue
		}
		t.Run(in.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, in, server)
			door := w.door.(*actionDoor)
			w.begin(lanes())
			var pulls []int
			for n := range racers {
				w.change(lane(n, "new"))
				pulls = append(pulls, door.pull)
			}

			w.cloud.SetPolls(2)
			var commits []string
			var jobs []*rig.Job
			for n, pull := range pulls {
				commits = append(commits, door.writer.Merge(pull, fakegithub.Squash))
				jobs = append(jobs, door.actions.Start(door.pushJob()))
				// The merges after these arrive in the middle of an apply.
				if n == 0 || n == racers/2 {
					jobs[n].WaitUntil(func() bool { return len(w.cloud.Mutations()) > racers+n })
				}
			}
			for _, job := range jobs {
				require.Zero(t, job.Wait().Status)
			}
			w.requireNewestWon(commits)
			require.Empty(t, door.faultsOfCheck())
			for _, pull := range pulls {
				require.Empty(t, door.faultsOfReport(pull))
			}
		})
	}
}
