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
	// Log returns all that the bot has printed.
	Log() string
	// setVariables replaces the settings and secrets that the scenario gave, and sweeps.
	setVariables(...string)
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

func (d webhookDoor) setVariables(variables ...string) {
	d.t.Helper()
	d.Env = variables
	d.sweep()
}

// actionDoor is `trueup action`.
type actionDoor struct {
	*rig.Actions
	t *testing.T
}

func (d *actionDoor) settle() {
	d.t.Helper()
	d.Settle()
	// A fork's or a conflicted pull request gets its check from whichever job comes next.
	if d.Unserved > 0 {
		d.Unserved = 0
		d.sweep()
	}
}

func (d *actionDoor) sweep() {
	d.t.Helper()
	d.Settle()
	d.Run(d.Dispatch(false))
	d.Settle()
}

func (d *actionDoor) CheckDrift() {
	d.t.Helper()
	d.Settle()
	d.Run(d.Schedule())
}

func (d *actionDoor) setVariables(variables ...string) {
	d.t.Helper()
	d.Env = variables
	d.sweep()
}

// isBot reports whether a login is the bot's, through either door.
func isBot(login string) bool {
	return login == fakegithub.BotLogin || login == fakegithub.ActionsLogin
}
