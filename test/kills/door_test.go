package kills

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

// door is one way to have code applied.
type door interface {
	// first applies the first code, to new state.
	first(code files)
	// approve does all that comes before the apply of a change.
	approve(code files)
	// start begins a run: the change's own, or after that whichever would come next in the normal course of things.
	start() *os.Process
	// wait returns once the run has done its work, or was killed.
	wait() (killed bool)
	// setAside lets another run start beside the current one, and returns the way to wait for that one.
	setAside() (wait func())
	// leftToAPerson says what keeps the last change from being finished and reported once.
	leftToAPerson() []string
	// setVariables adds to the settings of the runs that are started from now on.
	setVariables(...string)
	printed() string
}

type commandDoor struct {
	w      *world
	run    *exec.Cmd
	output *strings.Builder
}

func newCommandDoor(w *world) door { return &commandDoor{w: w, output: &strings.Builder{}} }

func (d *commandDoor) first(files) { d.w.checkout.MustRun("apply", "--yes", "--new-state") }

func (d *commandDoor) approve(files) { d.output.Reset() }

func (d *commandDoor) start() *os.Process {
	d.run = d.w.checkout.Command("apply", "--yes")
	d.run.Stdout, d.run.Stderr = d.output, d.output
	require.NoError(d.w.t, d.run.Start())
	return d.run.Process
}

func (d *commandDoor) wait() bool {
	_ = d.run.Wait() // ProcessState has the outcome.
	return rig.Killed(d.run.ProcessState)
}

func (d *commandDoor) setAside() func() {
	run := d.run
	d.output = &strings.Builder{}
	return func() { require.Error(d.w.t, run.Wait(), "an apply that lost its stack passed for a success") }
}

func (d *commandDoor) leftToAPerson() []string {
	if d.run.ProcessState.Success() {
		return nil
	}
	return []string{fmt.Sprint("the apply ended with ", d.run.ProcessState)}
}

func (d *commandDoor) setVariables(variables ...string) {
	d.w.checkout.Env = append(d.w.checkout.Env, variables...)
}

func (d *commandDoor) printed() string { return d.output.String() }
