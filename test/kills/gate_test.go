package kills

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// kind sorts the requests that a test can wait for. A cloud call's is its operation.
type kind string

const (
	anyRequest  kind = "any request"
	create      kind = "CreateResource"
	update      kind = "UpdateResource"
	remove      kind = "DeleteResource"
	read        kind = "GetResource"
	poll        kind = "GetResourceRequestStatus"
	logWrite    kind = "log write"
	githubWrite kind = "GitHub write"
)

func (k kind) changesAStack() bool { return k == create || k == update || k == remove || k == logWrite }

// passage is a request on its way in, or with done set, its answer on the way back.
type passage struct {
	kind kind
	body string
	done bool
}

// A guard sees each passage, and holds it up for as long as it takes to return. With false, it goes no further.
type guard func(passage) (pass bool)

// gates stand between trueup and the servers that it calls, so that events choose a test's moments, and no clock.
type gates struct {
	guard atomic.Pointer[guard]
	// forwarding is held by each request that a server is working on.
	forwarding sync.RWMutex
}

func (g *gates) post(guard guard) { g.guard.Store(&guard) }

func (g *gates) open() { g.guard.Store(nil) }

// drain returns once what was let through has had its effect.
func (g *gates) drain() {
	g.forwarding.Lock()
	defer g.forwarding.Unlock()
	g.open()
}

// before returns the URL to use in place of a server's.
func (g *gates) before(t *testing.T, server string) string {
	target, err := url.Parse(server)
	require.NoError(t, err)
	proxy := &httputil.ReverseProxy{Transport: &http.Transport{MaxIdleConnsPerHost: 32}, Rewrite: func(r *httputil.ProxyRequest) {
		// The Host header stays, since signatures cover it.
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = target.Scheme, target.Host, r.In.URL.RawQuery
	}}
	// MinIO may hang up on a write that it refuses.
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A request belongs to the guard that was posted when it arrived, and a dead process's never meet the next one.
		guard := g.guard.Load()
		body, err := io.ReadAll(r.Body)
		passing := passage{kind: kindOf(r), body: string(body)}
		if err != nil || guard != nil && !(*guard)(passing) {
			panic(http.ErrAbortHandler)
		}
		// A server that has a whole request carries it out, whatever becomes of its sender.
		whole := r.Clone(context.WithoutCancel(r.Context()))
		whole.Body = io.NopCloser(bytes.NewReader(body))
		answer := httptest.NewRecorder()
		g.forwarding.RLock()
		proxy.ServeHTTP(answer, whole)
		g.forwarding.RUnlock()
		if passing.done = true; guard != nil && !(*guard)(passing) {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(gate.Close)
	return gate.URL + target.Path
}

func kindOf(r *http.Request) kind {
	switch _, operation, isCloud := strings.Cut(r.Header.Get("X-Amz-Target"), "."); {
	case isCloud:
		return kind(operation)
	case r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, ".entry"):
		return logWrite
	case r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/repos/"):
		return githubWrite
	}
	return "other"
}
