package bot

import (
	"testing"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// door is all that a scenario knows of how the flows are started, so that each door can run the same ones.
type door interface {
	// settle returns when the events delivered so far, and all that follows from them, have been worked on.
	settle()
	// sweep looks for lost work, and settles.
	sweep()
	// CheckDrift starts a drift check of every stack.
	CheckDrift()
	LocalRoot(*fakegithub.Repository) string
	Disk(*fakegithub.Repository) fakegithub.Files
}

// webhookDoor is `trueup serve`.
type webhookDoor struct {
	*rig.Service
	t *testing.T
}

func (d webhookDoor) settle() {
	d.t.Helper()
	d.Settle()
}

func (d webhookDoor) sweep() {
	d.t.Helper()
	d.Stop()
	d.Start()
	d.settle()
}
