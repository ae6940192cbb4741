package github

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// served is a transport that calls a handler, so that a test can run on synctest's clock.
type served http.HandlerFunc

func (s served) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s(recorder, request)
	return recorder.Result(), nil
}

func exchange(t *testing.T, transport http.RoundTripper, method, body string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), method, "http://github.invalid/", strings.NewReader(body))
	require.NoError(t, err)
	response, err := transport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(answer)
}

func TestLimitsAreWaitedOutAndRefusalsAreNot(t *testing.T) {
	midnight := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // when synctest's clock starts
	reset := strconv.FormatInt(midnight.Add(time.Hour).Unix(), 10)
	for name, c := range map[string]struct {
		status  int
		header  map[string]string
		message string
		wait    time.Duration
	}{
		"Retry-After on a 403": {403, map[string]string{"Retry-After": "7"}, "", 7 * time.Second},
		"Retry-After on a 429": {429, map[string]string{"Retry-After": "7"}, "", 7 * time.Second},
		"a used-up quota":      {403, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}, "", time.Hour},
		"a limit with no time": {403, nil, "You have exceeded a secondary rate limit", time.Minute},
		"a refusal":            {403, map[string]string{"X-RateLimit-Remaining": "9", "X-RateLimit-Reset": reset}, "Locked", 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				limited := true
				status, answer := exchange(t, newPatience(served(func(w http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					if limited {
						for name, value := range c.header {
							w.Header().Set(name, value)
						}
						w.WriteHeader(c.status)
						limited, body = false, []byte(c.message)
					}
					_, _ = w.Write(body)
				}), slog.New(slog.DiscardHandler)), http.MethodPost, "comment")

				assert.Equal(t, c.wait, time.Since(midnight))
				if c.wait == 0 {
					assert.Equal(t, []any{c.status, c.message}, []any{status, answer})
				} else {
					assert.Equal(t, []any{http.StatusOK, "comment"}, []any{status, answer})
				}
			})
		})
	}
}

func TestCacheRevalidatesAllButAFullLastPage(t *testing.T) {
	for _, c := range []struct {
		items       int
		link        string
		revalidated bool
	}{{pageSize - 1, "", true}, {pageSize, `<?page=2>; rel="next"`, true}, {pageSize, "", false}} {
		page, revalidated := "["+strings.Repeat("{},", c.items-1)+"{}]", false
		cached := newCache(served(func(w http.ResponseWriter, r *http.Request) {
			if revalidated = r.Header.Get("If-None-Match") == `"tag"`; revalidated {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			w.Header().Set("ETag", `"tag"`)
			w.Header().Set("Link", c.link)
			_, _ = io.WriteString(w, page)
		}))
		for range 2 {
			status, answer := exchange(t, cached, http.MethodGet, "")
			assert.Equal(t, []any{http.StatusOK, page}, []any{status, answer})
		}
		assert.Equal(t, c.revalidated, revalidated)
	}
}
