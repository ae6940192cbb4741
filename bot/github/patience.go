package github

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// firstBackoff is GitHub's advice for a limit that names no time. It doubles up to lastBackoff.
	firstBackoff = time.Minute
	lastBackoff  = 16 * time.Minute
	// A burst and a minute at this pace together stay within GitHub's 80 writes a minute.
	writeBurst = 40
	writePace  = 1500 * time.Millisecond
)

// newNetwork returns a transport on which no request waits for ever.
func newNetwork() http.RoundTripper {
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.ResponseHeaderTimeout = time.Minute
	network.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	return network
}

// patience is the one place where rate limits are waited out. A limit that one request meets holds back the
// others too, since GitHub may ban a client that goes on asking.
type patience struct {
	next   http.RoundTripper
	log    *slog.Logger
	writes *rate.Limiter

	mutex     sync.Mutex
	notBefore time.Time
}

func newPatience(next http.RoundTripper, log *slog.Logger) *patience {
	return &patience{next: next, log: log, writes: rate.NewLimiter(rate.Every(writePace), writeBurst)}
}

func (p *patience) RoundTrip(request *http.Request) (*http.Response, error) {
	for backoff := firstBackoff; ; backoff = min(2*backoff, lastBackoff) {
		response, err := p.send(request)
		if err != nil {
			return nil, err
		}
		body, err := peek(response)
		if err != nil {
			return nil, err
		}
		delay, limited := limitOf(response, body, backoff)
		if !limited {
			// With this header go-github would fail the next request by itself, without sending it here.
			response.Header.Del("X-RateLimit-Reset")
			return response, nil
		}
		p.log.Warn("waiting out a GitHub rate limit", "wait", delay.String())
		p.holdFor(delay)
	}
}

func (p *patience) send(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if request.Method != http.MethodGet {
		if err := p.writes.Wait(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.awaitTurn(ctx); err != nil {
		return nil, err
	}
	attempt := request.Clone(ctx)
	if request.GetBody != nil {
		var err error
		if attempt.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return p.next.RoundTrip(attempt)
}

// peek reads a response's body, and leaves it there to be read again.
func peek(response *http.Response) ([]byte, error) {
	original := response.Body
	defer original.Close()
	body, err := io.ReadAll(original)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}

func (p *patience) holdFor(delay time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if until := time.Now().Add(delay); until.After(p.notBefore) {
		p.notBefore = until
	}
}

func (p *patience) awaitTurn(ctx context.Context) error {
	for {
		p.mutex.Lock()
		left := time.Until(p.notBefore)
		p.mutex.Unlock()
		if left <= 0 {
			return nil
		}
		select {
		case <-time.After(left):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func mayBeLimit(response *http.Response) bool {
	return response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusTooManyRequests
}

// limitOf tells a rate limit from a plain refusal, which has the same status, and says how long it lasts.
func limitOf(response *http.Response, body []byte, backoff time.Duration) (time.Duration, bool) {
	if !mayBeLimit(response) {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second), true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), time.Second), true
	}
	return backoff, response.StatusCode == http.StatusTooManyRequests || bytes.Contains(body, []byte("rate limit"))
}
