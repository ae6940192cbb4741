package state

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/trueup-iac/trueup/engine/model"
)

// eventsPerTask is how many lines one goroutine decodes at a time.
const eventsPerTask = 256

// A field that only a newer trueup knows would be lost from the next snapshot, so it is refused.
var eventOptions = json.JoinOptions(model.JSON, json.RejectUnknownMembers(true))

// encodeEvents returns a line for each event. An entry can never be taken back, so each line is first proved readable.
func encodeEvents(events ...model.Event) (lines []byte, err error) {
	for _, event := range events {
		line, err := encodeLine(event)
		if err == nil {
			err = decodeEvent(line, new(model.Event))
		}
		if err != nil {
			return nil, fmt.Errorf("encoding an event for the log: %w", err)
		}
		lines = append(lines, line...)
	}
	return lines, nil
}

func decodeEvent(line []byte, event *model.Event) error {
	if err := json.Unmarshal(line, event, eventOptions); err != nil {
		return err
	}
	if event.Intend != nil && event.Intend.Record == nil {
		return errors.New("an intent has no record")
	}
	return nil
}

// decodeEvents reads the lines of the object at key, on every core.
func (s *Store) decodeEvents(key string, body []byte) ([]model.Event, error) {
	lines := slices.Collect(bytes.Lines(body))
	events := make([]model.Event, len(lines))
	var tasks errgroup.Group
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	for start := 0; start < len(lines); start += eventsPerTask {
		tasks.Go(func() error {
			for i := start; i < min(start+eventsPerTask, len(lines)); i++ {
				if err := decodeEvent(lines[i], &events[i]); err != nil {
					return s.unreadable(key, "holds an event that this trueup cannot read, perhaps a newer one's: %v", err)
				}
			}
			return nil
		})
	}
	return events, tasks.Wait()
}
