package server

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnfinishedWebhooksHoldBoundedMemory(t *testing.T) {
	r := newReplica(t.Context(), Config{Secret: []byte("secret")})
	routes := r.publicRoutes()
	post := func(body io.Reader) int {
		request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/webhook", body), httptest.NewRecorder()
		request.Header.Set("X-Hub-Signature-256", "sha256="+strings.Repeat("0", 64))
		routes.ServeHTTP(answer, request)
		return answer.Code
	}
	large := make([]byte, maxPayload)
	var stalled sync.WaitGroup
	var senders []io.Closer
	for range maxUnverified / maxPayload {
		body, sender := io.Pipe()
		senders = append(senders, sender)
		stalled.Go(func() { post(body) })
		_, err := sender.Write(large)
		require.NoError(t, err)
	}
	require.Equal(t, http.StatusServiceUnavailable, post(bytes.NewReader(large)))
	require.Equal(t, http.StatusUnauthorized, post(strings.NewReader("{}")), "a small one is still read")

	for _, sender := range senders {
		sender.Close()
	}
	stalled.Wait()
	require.Zero(t, r.unverified.Load())
}
