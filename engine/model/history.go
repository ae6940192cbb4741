package model

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// History tells these from a log. None of them is stored.
const (
	// Running is a run that still holds its lease.
	Running Result = "running"
	// Killed is a run that ended without recording a result.
	Killed Result = "killed"
	// Recovered is a run that only settled what an earlier one had left in flight.
	Recovered Result = "recovered"

	// Absorbing took a change that was made by hand or by a patch into the baseline.
	Absorbing Action = "absorb"
	// Forget dropped a record, and left any resource as it was.
	Forget Action = "forget"
)

// RunID names a run by the position of its first entry.
type RunID struct {
	Stack    string
	Position uint64
}

// ParseRunID reads the form stack@position.
func ParseRunID(text string) (RunID, bool) {
	at := strings.LastIndex(text, "@")
	position, err := strconv.ParseUint(text[at+1:], 10, 64)
	return RunID{text[:max(at, 0)], position}, at > 0 && err == nil
}

func (id RunID) String() string { return id.Stack + "@" + strconv.FormatUint(id.Position, 10) }

// PastRun is a run as history shows it. It always has a result.
type PastRun struct {
	ID RunID
	Run
	// Recorded counts the addresses whose records the run wrote or dropped.
	Recorded int
	// Changes is in order of address. It is nil in a list of all runs.
	Changes []*PastChange
}

// PastChange is what one run did to one resource. Its values are those of the baseline before and after.
type PastChange struct {
	Change
	// Restored lists the paths that were written without moving the baseline, as a revert does.
	Restored []Path
	// Unsettled is set if the run ended without knowing what became of its call.
	Unsettled bool
}

// Subject returns the address that the event is about. It is zero for an event about the whole stack.
func (e Event) Subject() Address {
	switch {
	case e.Put != nil:
		return e.Put.Address
	case e.Intend != nil:
		return e.Intend.Record.Address
	case !e.Drop.IsZero():
		return e.Drop
	}
	return e.Abandon
}

// ErrNoResource means that a selector names none of the addresses.
var ErrNoResource = errors.New("is not the address or label of a resource in state")

// SelectAddresses is Select for resources, whether or not they have drifted.
func SelectAddresses(addresses []Address, selector string) ([]Address, error) {
	candidates := make([]Drift, len(addresses))
	for i, address := range addresses {
		candidates[i] = Drift{ID: address.String(), Address: address}
	}
	chosen, err := Select(candidates, selector)
	if wrong, ok := errors.AsType[*SelectorError](err); ok && len(wrong.Ambiguous) > 0 {
		return nil, fmt.Errorf("%q could mean any of %v; use an address", wrong.Selector, wrong.Ambiguous)
	} else if ok {
		return nil, fmt.Errorf("%q %w", wrong.Selector, ErrNoResource)
	}
	return addressesOf(chosen), nil
}
