package model

import (
	"maps"
	"time"
)

// StackState is a stack's log, folded up to one position. Its JSON opens a snapshot, which holds the maps as events.
type StackState struct {
	Stack Stack `json:"stack"`
	// Position is the number of the last entry, and zero for a stack that was never written.
	Position uint64              `json:"position"`
	Records  map[Address]*Record `json:"-"`
	Intents  map[Address]*Intent `json:"-"`
	Schemas  map[string]*Schema  `json:"-"`
	Targets  map[string]*Target  `json:"-"`
	// LastRun is the newest run, finished or not. Applied is the newest reconcile that succeeded.
	LastRun *Run `json:"lastRun,omitzero"`
	Applied *Run `json:"applied,omitzero"`
	// LastCommit is the commit of the newest reconcile that had one, whatever its result.
	LastCommit string `json:"lastCommit,omitzero"`
	// LastCheckout is the checkout of the newest reconcile that had one, unless a new commit has been applied since.
	LastCheckout string `json:"lastCheckout,omitzero"`
}

// NewStackState returns the state of a stack that was never written.
func NewStackState(name string) *StackState {
	return &StackState{
		Stack:   Stack{Name: name},
		Records: map[Address]*Record{},
		Intents: map[Address]*Intent{},
		Schemas: map[string]*Schema{},
		Targets: map[string]*Target{},
	}
}

// Clone returns a copy that can be folded further. Records and the like are immutable, so it shares them.
func (s *StackState) Clone() *StackState {
	clone := *s
	clone.Records, clone.Intents = maps.Clone(s.Records), maps.Clone(s.Intents)
	clone.Schemas, clone.Targets = maps.Clone(s.Schemas), maps.Clone(s.Targets)
	return &clone
}

// Unfinished reports whether the last apply is still running, died or failed.
func (s *StackState) Unfinished() bool {
	return len(s.Intents) > 0 || s.LastRun != nil && s.LastRun.Result != Succeeded && s.LastRun.Result != Skipped
}

// HoldsSealed reports whether the stack has a secret that only the state's key can open.
func (s *StackState) HoldsSealed() bool {
	var values List
	for _, record := range s.Records {
		values = append(values, record.values())
	}
	for _, intent := range s.Intents {
		values = append(values, intent.Record.values(), intent.Desired)
	}
	return Contains(values, func(leaf Value) bool {
		secret, _ := leaf.(Secret)
		return secret.Sealed != ""
	})
}

// Event is one change to a stack's state. Exactly one field is set.
type Event struct {
	// Put stores a record and Drop removes one. Both close the address's intent.
	Put  *Record `json:"put,omitzero"`
	Drop Address `json:"drop,omitzero"`
	// Intend opens an intent, and Abandon closes one that changed nothing.
	Intend  *Intent `json:"intend,omitzero"`
	Abandon Address `json:"abandon,omitzero"`

	Schema *Schema `json:"schema,omitzero"`
	Target *Target `json:"target,omitzero"`
	Stack  *Stack  `json:"stack,omitzero"`
	// Run is written when a run starts, and again with its result.
	Run *Run `json:"run,omitzero"`
}

// Fold applies one event.
func (s *StackState) Fold(event Event) {
	switch {
	case event.Put != nil:
		s.Records[event.Put.Address] = event.Put
		delete(s.Intents, event.Put.Address)
	case !event.Drop.IsZero():
		delete(s.Records, event.Drop)
		delete(s.Intents, event.Drop)
	case event.Intend != nil:
		s.Intents[event.Intend.Record.Address] = event.Intend
	case !event.Abandon.IsZero():
		delete(s.Intents, event.Abandon)
	case event.Schema != nil:
		s.Schemas[event.Schema.Type] = event.Schema
	case event.Target != nil:
		s.Targets[event.Target.Label] = event.Target
	case event.Stack != nil:
		s.Stack = *event.Stack
	case event.Run != nil:
		s.foldRun(event.Run)
	}
}

func (s *StackState) foldRun(run *Run) {
	if run.Mode == ForgetMode {
		// It is no apply, so it neither finishes a stack nor leaves it unfinished.
		return
	}
	s.LastRun = run
	if run.Mode != Reconcile {
		return
	}
	if run.Origin.Commit != "" && run.Origin.Commit != s.LastCommit {
		s.LastCommit, s.LastCheckout = run.Origin.Commit, ""
	}
	if run.Origin.Checkout != "" {
		s.LastCheckout = run.Origin.Checkout
	}
	if run.Result == Succeeded {
		s.Applied = run
	}
}

// Origin says on whose behalf a run happens.
type Origin struct {
	Commit       string `json:"commit,omitzero"`
	PullRequests []int  `json:"pullRequests,omitempty"`
	// Checkout is the commit that the command line ran on top of. The code may have had edits that it lacks.
	Checkout string `json:"checkout,omitzero"`
	// Actor is who merged, commanded or ran the command line.
	Actor string `json:"actor,omitzero"`
}

// Run is one apply of one stack, as its history keeps it.
type Run struct {
	Mode     Mode      `json:"mode"`
	Origin   Origin    `json:"origin,omitzero"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished,omitzero"`
	// Planned counts the plan's changes. The entries that follow hold each of them.
	Planned Counts `json:"planned,omitzero"`
	// Uses lists the other stacks whose resources its changes depend on, so that nobody destroys those meanwhile.
	Uses []string `json:"uses,omitempty"`
	// Result is empty until the run ends.
	Result   Result    `json:"result,omitzero"`
	Failures []Failure `json:"failures,omitempty"`
}
