package fakeaws

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"time"
)

// request is an accepted mutation. It moves on when it is polled, so that tests need no clock.
type request struct {
	outcome
	token     string
	asked     Call
	pollsLeft int
	ended     bool
}

type progressEvent struct {
	TypeName, RequestToken     string
	Operation, OperationStatus string
	EventTime                  int64
	Identifier                 string `json:",omitempty"`
	ErrorCode                  string `json:",omitempty"`
	StatusMessage              string `json:",omitempty"`
}

var clientTokenSyntax = regexp.MustCompile(`^[-A-Za-z0-9+/=]{1,128}$`)

const maxDocument = 262144

func (g *region) submit(x *exchange) (any, *refusal) {
	m := mutations[x.Operation]
	t, refused := g.server.typeFor(x.TypeName, m.handler)
	if refused != nil {
		return nil, refused
	}
	if x.ClientToken != "" && !clientTokenSyntax.MatchString(x.ClientToken) {
		return nil, invalid("Value at 'clientToken' failed to satisfy constraint: Member must satisfy regular expression pattern: %s", clientTokenSyntax)
	}
	if len([]rune(x.Document)) > maxDocument {
		return nil, invalid("Member must have length less than or equal to %d", maxDocument)
	}
	if earlier := g.byClientToken[x.ClientToken]; earlier != nil {
		if a := earlier.asked; a.Operation != x.Operation || a.TypeName != x.TypeName || a.Identifier != x.Identifier || a.Document != x.Document {
			return nil, refuse("ClientTokenConflictException", "The client token has already been used in another resource request.")
		}
		return Properties{"ProgressEvent": earlier.event(earlier.ended)}, nil
	}
	result, refused := m.prepare(g, t, x)
	if refused != nil {
		return nil, refused
	}
	if x.fault.ErrorCode != "" {
		result.failure = &refusal{x.fault.ErrorCode, x.fault.Message}
		if !x.fault.TakesEffect {
			result = outcome{failure: result.failure}
		}
	}
	if result.failure != nil {
		x.Error = result.failure.code
	}
	return Properties{"ProgressEvent": g.start(x.Call, result).event(false)}, nil
}

func (g *region) start(call Call, result outcome) *request {
	q := &request{outcome: result, token: rand.Text(), asked: call, pollsLeft: g.server.polls}
	g.requests = append(g.requests, q)
	g.byToken[q.token] = q
	if call.ClientToken != "" {
		g.byClientToken[call.ClientToken] = q
	}
	if q.resource != nil {
		q.resource.running = q
	}
	// A resource exists, and its name is taken, while it is still being created.
	if call.Operation == "CreateResource" {
		q.takeEffect()
	}
	if q.pollsLeft == 0 {
		q.end()
	}
	return q
}

func (q *request) takeEffect() {
	if q.effect != nil {
		q.effect()
		q.effect = nil
	}
}

func (q *request) advance() {
	if q.pollsLeft--; q.pollsLeft == 0 {
		q.end()
	}
}

func (q *request) end() {
	q.takeEffect()
	q.ended = true
	if q.resource != nil && q.resource.running == q {
		q.resource.running = nil
	}
}

// event describes the request. A create tells its identifier only at the end.
func (q *request) event(ended bool) progressEvent {
	event := progressEvent{
		TypeName:        q.asked.TypeName,
		RequestToken:    q.token,
		Operation:       strings.ToUpper(strings.TrimSuffix(q.asked.Operation, "Resource")),
		OperationStatus: "IN_PROGRESS",
		EventTime:       time.Now().Unix(),
		Identifier:      q.asked.Identifier,
	}
	if !ended {
		return event
	}
	event.OperationStatus = "SUCCESS"
	if q.resource != nil {
		event.Identifier = q.resource.id
	}
	if q.failure != nil {
		event.OperationStatus, event.ErrorCode, event.StatusMessage = "FAILED", q.failure.code, q.failure.message
	}
	return event
}

func (g *region) requestStatus(token string) (any, *refusal) {
	q := g.byToken[token]
	if q == nil {
		return nil, refuse("RequestTokenNotFoundException", "Request with token %s was not found", token)
	}
	event := q.event(q.ended)
	q.advance()
	return Properties{"ProgressEvent": event}, nil
}

func (g *region) listRequests(in input) (any, *refusal) {
	allows := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	from, to, next, refused := page(in.NextToken, in.MaxResults, 20, len(g.requests))
	if refused != nil {
		return nil, refused
	}
	events, filter := []progressEvent{}, in.ResourceRequestStatusFilter
	for _, q := range g.requests[from:to] {
		if event := q.event(q.ended); allows(filter.Operations, event.Operation) && allows(filter.OperationStatuses, event.OperationStatus) {
			events = append(events, event)
		}
	}
	return Properties{"ResourceRequestStatusSummaries": events, "NextToken": next}, nil
}

// Settle ends every request that is still in progress, as time would.
func (s *Server) Settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.regions {
		for _, q := range g.requests {
			q.end()
		}
	}
}

// ExpireRequests forgets all requests and client tokens, as AWS does after a week.
func (s *Server) ExpireRequests() {
	s.Settle()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.regions {
		g.requests = nil
		clear(g.byToken)
		clear(g.byClientToken)
	}
}
