package bot

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// door is all that a scenario knows of how the flows are started, so that each door can run the same ones.
type door interface {
	// settle returns when the events delivered so far, and all that follows from them, have been worked on.
	settle()
	// sweep looks for lost work, and settles.
	sweep()
	LocalRoot(*fakegithub.Repository) string
	Disk(*fakegithub.Repository) fakegithub.Files
}

// webhookDoor is `trueup serve`.
type webhookDoor struct {
	*rig.Service
	t      *testing.T
	github *fakegithub.Server
}

func (d webhookDoor) settle() {
	d.t.Helper()
	d.github.Webhooks.Attempts()
	d.WaitUntil("the service is idle", func() bool {
		request, err := http.NewRequestWithContext(d.t.Context(), http.MethodGet, d.URL+"/healthz", nil)
		require.NoError(d.t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(d.t, err)
		defer response.Body.Close()
		var health struct{ Tasks int }
		require.NoError(d.t, json.NewDecoder(response.Body).Decode(&health))
		return health.Tasks == 0
	})
}

func (d webhookDoor) sweep() {
	d.t.Helper()
	d.Stop()
	d.Start()
	d.settle()
}
