package kills

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

// entry is one object of the stack's log.
type entry struct {
	text string
	// lease is nil in a run's last entry.
	lease  *lease
	events []model.Event
}

type lease struct {
	Writer  string    `json:"writer"`
	Renewed time.Time `json:"renewed"`
	Expires time.Time `json:"expires"`
}

// readLog reads the stack's log straight from the store, oldest entry first, past the ones that are known.
func (w *world) readLog(known []entry) []entry {
	w.t.Helper()
	var names []string
	require.NoError(w.t, fs.WalkDir(w.objects, path.Join(w.prefix, "stacks", stack), func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".entry" {
			names = append(names, name)
		}
		return err
	}))
	// The keys count down.
	slices.Reverse(names)
	for _, name := range names[len(known):] {
		text, err := fs.ReadFile(w.objects, name)
		require.NoError(w.t, err)
		lines := slices.Collect(bytes.Lines(text))
		var head struct {
			Lease *lease `json:"lease"`
		}
		require.NoError(w.t, json.Unmarshal(lines[1], &head))
		read := entry{text: string(text), lease: head.Lease, events: make([]model.Event, len(lines)-2)}
		for i, line := range lines[2:] {
			require.NoError(w.t, json.Unmarshal(line, &read.events[i], model.JSON))
		}
		known = append(known, read)
	}
	return known
}

// recorded returns what the log says by now.
func (w *world) recorded() *model.StackState {
	w.t.Helper()
	w.log = w.readLog(w.log)
	state := model.NewStackState(stack)
	for _, read := range w.log {
		for _, event := range read.events {
			state.Fold(event)
		}
	}
	return state
}

// requireOneWriterAtATime requires that each run has a stretch of the log to itself, that the log announced every
// mutation that the cloud saw, and that the cloud saw them in the order of their runs. It returns the runs.
func (w *world) requireOneWriterAtATime() (runs []*model.Run) {
	w.t.Helper()
	runOf, writer := map[string]int{}, ""
	for i, read := range w.readLog(nil) {
		if writer == "" {
			require.NotNil(w.t, read.lease, "entry %d ends a run that never began", i+1)
			require.NotNil(w.t, read.events[0].Run, "entry %d begins no run", i+1)
			writer, runs = read.lease.Writer, append(runs, read.events[0].Run)
		}
		if read.lease == nil {
			writer = ""
		} else {
			require.Equal(w.t, writer, read.lease.Writer, "entry %d is in another writer's run", i+1)
		}
		for _, event := range read.events {
			if event.Intend != nil {
				runOf[event.Intend.Token] = len(runs)
			}
		}
	}
	require.Empty(w.t, writer, "a run never ended")
	var order []int
	for _, call := range w.cloud.Mutations() {
		require.Contains(w.t, runOf, call.ClientToken, "the log lacks %+v", call)
		order = append(order, runOf[call.ClientToken])
	}
	require.IsNonDecreasing(w.t, order, "the runs of the cloud's calls")
	return runs
}
