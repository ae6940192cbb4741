// Package fakegithub is a strict stand-in for GitHub on loopback: one App, real
// git repositories, the part of the REST API that trueup uses, and webhooks.
//
// The product talks to it over HTTP. Tests play people through [Person], look at
// the result through [Repository], and cause trouble with [Server.Fail] and
// [Webhooks]. It follows GitHub's documentation and has not been compared with
// the real service.
package fakegithub

import (
	"fmt"
	"net/http/httptest"
	"sync"
	"time"
)

// The App's identity.
const (
	AppID    int64 = 4242
	AppSlug        = "trueup"
	BotLogin       = AppSlug + "[bot]"
)

const apiPrefix = "/api/v3"

// Host is the test or program that a Server runs in. testing.TB is one.
type Host interface {
	Helper()
	// Fatalf must not return.
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Server is the stand-in. Its methods, and those of its repositories and people,
// end the Host on failure, so call them from the Host's own goroutine.
type Server struct {
	// URL is the base of web and clone addresses, with no trailing slash.
	URL string
	// APIURL is the base of the REST API, with a trailing slash.
	APIURL string
	// Webhooks delivers the App's events.
	Webhooks *Webhooks

	host    Host
	dir     string
	traffic traffic

	// mu guards everything below, all repositories, and every write to git.
	mu            sync.Mutex
	lastID        int64
	accounts      map[string]*account
	repositories  []*Repository
	installations []*installation
	tokens        map[string]*token
	teams         teams
	manifests     manifests
}

// Start starts a stand-in, which stops when host ends.
func Start(host Host) *Server {
	host.Helper()
	s := &Server{
		host:     host,
		dir:      host.TempDir(),
		Webhooks: newWebhooks(),
		// GitHub's ids have outgrown 32 bits.
		lastID:   5_000_000_000,
		accounts: map[string]*account{},
		tokens:   map[string]*token{},
	}
	listener := httptest.NewUnstartedServer(s.traffic.watch(s.routes()))
	s.URL = "http://" + listener.Listener.Addr().String()
	s.APIURL = s.URL + apiPrefix + "/"
	listener.Start()
	host.Cleanup(func() {
		listener.Close()
		s.Webhooks.stop()
	})
	return s
}

// NextSecond waits until timestamps have moved on. Like GitHub's they count whole
// seconds, so without it two events may not be told apart by time.
func (s *Server) NextSecond() {
	time.Sleep(time.Until(now().Add(time.Second)))
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// lock takes the server's lock and returns the function that gives it back.
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// must ends the host if a step that it asked for went wrong.
func (s *Server) must(err error) {
	s.host.Helper()
	if err != nil {
		s.host.Fatalf("stand-in GitHub: %v", err)
	}
}

// expect ends the host if it asked for something that GitHub would not allow.
func (s *Server) expect(ok bool, format string, args ...any) {
	s.host.Helper()
	if !ok {
		s.must(fmt.Errorf(format, args...))
	}
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, match func(*T) bool) *T {
	for _, item := range items {
		if match(item) {
			return item
		}
	}
	return nil
}

// filter returns a new slice of the items that match.
func filter[T any](items []T, match func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if match(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// convert maps items to a slice that is never nil, so that JSON shows an empty list.
func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}
