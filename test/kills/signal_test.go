package kills

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/minio"
)

func TestASignalStartsNothingNewAndRecordsWhatIsInFlight(t *testing.T) {
	t.Parallel()
	server, estate := minio.Run(t), nodes(chain)
	for _, in := range sample(setting{command, bucket}, setting{action, folder}, setting{service, folder}) {
		t.Run(in.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, in, server)
			// Until this has passed, a service goes on with the apply that it is in.
			w.setVariables("TRUEUP_DRAIN_TIMEOUT=0s")
			w.begin(estate.code(0))
			w.change(estate.code(1))
			// The process has to pause between polls, and so hears the signal before the create ends, however slow it is.
			w.cloud.SetPolls(2)
			for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
				w.cloud.ClearCalls()
				stop := w.setTrap(moment{kind: create, nth: 1}, signal)
				stop.victim <- w.start()
				await(t, stop.sprung)
				w.awaitExit()

				state := w.recorded()
				require.Len(t, w.cloud.Mutations(), 1, signal)
				require.Empty(t, state.Intents, signal)
				require.Empty(t, w.damage(estate, 1).orphans, signal)
				require.Equal(t, model.Interrupted, state.LastRun.Result, signal)
			}
			w.cloud.SetPolls(0)
			w.recover()
			w.requireWhole(estate, 1)
		})
	}
}

func (w *world) awaitExit() {
	if door, lasts := w.door.(*serviceDoor); lasts {
		door.service.AwaitStop()
	} else {
		require.False(w.t, w.wait())
	}
}
