package fakeaws

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

// Call is one entry of the server's log.
type Call struct {
	// Operation is AWS's name for it, such as CreateResource.
	Operation            string
	Account, Region      string
	Role                 string
	TypeName, Identifier string
	ClientToken          string
	// Document is the desired state, the patch or a listing's resource model.
	Document string
	// Error is the exception that answered the call, or the code with which its request fails.
	Error string
}

// Mutates reports whether the call asks to create, update or delete.
func (c Call) Mutates() bool {
	_, mutates := mutations[c.Operation]
	return mutates
}

// Fault disturbs the calls that match its Operation, TypeName and Identifier. An empty one matches all.
type Fault struct {
	Operation, TypeName, Identifier string
	// Times is how many calls it disturbs: one if unset, or [Always].
	Times int

	// Exception refuses the call at once, for example with ThrottlingException.
	Exception string
	// ErrorCode accepts a mutation and then fails its request, for example with NotStabilized.
	ErrorCode string
	// Message goes with either.
	Message string
	// TakesEffect carries out a request that fails with ErrorCode, so a create leaves its resource.
	TakesEffect bool
	// LoseAnswer carries the call out and then drops the connection.
	LoseAnswer bool
}

// Always is the [Fault.Times] of a fault that lasts until [Server.ClearFaults].
const Always = -1

type traffic struct {
	calls       []Call
	faults      []Fault
	watch       func(Call)
	latency     time.Duration
	limiter     *rate.Limiter
	throttled   int
	polls       int
	missedReads int
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Inject adds a fault. Of several that match a call, the oldest acts.
func (s *Server) Inject(fault Fault) {
	fault.Times = cmp.Or(fault.Times, 1)
	fault.Message = cmp.Or(fault.Message, "injected fault")
	s.locked(func() { s.faults = append(s.faults, fault) })
}

// ClearFaults removes what is left of all injected faults.
func (s *Server) ClearFaults() { s.locked(func() { s.faults = nil }) }

// SetLatency delays every call.
func (s *Server) SetLatency(latency time.Duration) { s.locked(func() { s.latency = latency }) }

// SetPolls makes new requests answer IN_PROGRESS to that many polls before they end.
func (s *Server) SetPolls(polls int) { s.locked(func() { s.polls = polls }) }

// SetMissedReads makes that many reads of each newly created resource find nothing.
func (s *Server) SetMissedReads(reads int) { s.locked(func() { s.missedReads = reads }) }

// SetRate throttles calls beyond a rate and a burst. Every other throttled mutation
// is accepted and fails later, where an SDK's retries cannot see it.
func (s *Server) SetRate(perSecond float64, burst int) {
	s.locked(func() { s.limiter = rate.NewLimiter(rate.Limit(perSecond), burst) })
}

// Watch runs a function after each call has had its effect and before it is answered.
// The function may use the server, and may run several times at once.
func (s *Server) Watch(watch func(Call)) { s.locked(func() { s.watch = watch }) }

// Calls returns the log, oldest first: the calls of the given operations, or else all.
func (s *Server) Calls(operations ...string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool {
		return len(operations) > 0 && !slices.Contains(operations, c.Operation)
	})
}

// Mutations returns the logged calls that asked to create, update or delete.
func (s *Server) Mutations() []Call {
	return slices.DeleteFunc(s.Calls(), func(c Call) bool { return !c.Mutates() })
}

// ClearCalls empties the log.
func (s *Server) ClearCalls() { s.locked(func() { s.calls = nil }) }

func (f Fault) matches(c Call) bool {
	return f.Times != 0 && (f.ErrorCode == "" || c.Mutates()) &&
		cmp.Or(f.Operation, c.Operation) == c.Operation &&
		cmp.Or(f.TypeName, c.TypeName) == c.TypeName &&
		cmp.Or(f.Identifier, c.Identifier) == c.Identifier
}

// disturb picks the fault for a call, and returns its exception if it has one.
func (s *Server) disturb(x *exchange) *refusal {
	if s.limiter != nil && x.service != "sts" && !s.limiter.Allow() {
		x.fault = s.throttle(x)
	} else if i := slices.IndexFunc(s.faults, func(f Fault) bool { return f.matches(x.Call) }); i >= 0 {
		s.faults[i].Times--
		x.fault = s.faults[i]
	}
	if x.fault.Exception == "" {
		return nil
	}
	return &refusal{x.fault.Exception, x.fault.Message}
}

func (s *Server) throttle(x *exchange) Fault {
	const message = "Rate exceeded"
	if x.service == "cloudformation" {
		return Fault{Exception: "Throttling", Message: message}
	}
	if x.Mutates() {
		if s.throttled++; s.throttled%2 == 0 {
			return Fault{ErrorCode: "Throttling", Message: message}
		}
	}
	return Fault{Exception: "ThrottlingException", Message: message}
}
