package fakegithub

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Fault makes requests fail, to the API or to git.
type Fault struct {
	// Method and Path choose the requests. Path is any part of the URL's path. Empty matches all.
	Method, Path string
	// Times is how many requests fail; one if it is not set.
	Times int
	// Status is the answer.
	Status int
	// RetryAfter makes a 403 or 429 a secondary rate limit, with that header.
	RetryAfter time.Duration
	// QuotaResetsIn makes a 403 or 429 a used-up primary rate limit.
	QuotaResetsIn time.Duration
	// Performed carries the request out before answering with Status.
	Performed bool
}

// Request is an entry in the request log.
type Request struct {
	Method, Path, Query string
	Status              int
}

// Requests is a log, in the order of the answers.
type Requests []Request

// Matching returns the requests that a [Fault] with that method and path would match.
func (log Requests) Matching(method, path string) Requests {
	return filter(log, func(r Request) bool { return r.matches(method, path) })
}

// Reads counts the API calls that only read.
func (log Requests) Reads() int { return len(log.Matching(http.MethodGet, apiPrefix+"/")) }

// Writes counts the API calls that ask to change a repository.
func (log Requests) Writes() int {
	inRepositories := log.Matching("", apiPrefix+"/repos/")
	return len(inRepositories) - inRepositories.Reads()
}

func (r Request) matches(method, path string) bool {
	return (method == "" || method == r.Method) && strings.Contains(r.Path, path)
}

// traffic logs requests and injects faults.
type traffic struct {
	mu     sync.Mutex
	faults []*Fault
	log    Requests
}

// Fail adds a fault. A request meets the oldest one that matches it.
func (s *Server) Fail(fault Fault) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	fault.Times = max(fault.Times, 1)
	s.traffic.faults = append(s.traffic.faults, &fault)
}

// ClearFaults removes the faults that are not used up.
func (s *Server) ClearFaults() {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.faults = nil
}

// Requests returns every request answered so far.
func (s *Server) Requests() Requests {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	return slices.Clone(s.traffic.log)
}

// watch holds each answer back until it is complete and logged, so that a client
// never sees one before its effects, and a slow client never holds the server's lock.
func (t *traffic) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		entry := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery}
		answer := httptest.NewRecorder()
		if fault := t.useFault(entry); fault == nil {
			next.ServeHTTP(answer, r)
		} else {
			if fault.Performed {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			fault.answer(answer)
		}
		entry.Status = answer.Code
		t.mu.Lock()
		t.log = append(t.log, entry)
		t.mu.Unlock()

		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}

func (t *traffic) useFault(r Request) *Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	fault := find(t.faults, func(f *Fault) bool { return f.Times > 0 && r.matches(f.Method, f.Path) })
	if fault != nil {
		fault.Times--
	}
	return fault
}

func (f *Fault) answer(w http.ResponseWriter) {
	refused := refuse(f.Status, http.StatusText(f.Status))
	// Both headers count whole seconds, and round up.
	const almostASecond = time.Second - 1
	switch {
	case f.RetryAfter > 0:
		w.Header().Set("Retry-After", strconv.Itoa(int((f.RetryAfter+almostASecond)/time.Second)))
		refused.Message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
		refused.Documentation += "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"
	case f.QuotaResetsIn > 0:
		w.Header().Set("X-RateLimit-Limit", "5000")
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(f.QuotaResetsIn+almostASecond).Unix(), 10))
		refused.Message = "API rate limit exceeded for installation."
	}
	refused.send(w)
}
