package github

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
)

// cacheSize bounds the bodies that one repository's cache holds.
const cacheSize = 16 << 20

// cache makes every read conditional. GitHub is still asked each time, so nothing is ever stale, but an answer of
// "not modified" costs no quota.
type cache struct {
	next http.RoundTripper

	mutex   sync.Mutex
	answers map[string]answer
	size    int
}

type answer struct {
	header http.Header
	body   []byte
}

func newCache(next http.RoundTripper) *cache {
	return &cache{next: next, answers: map[string]answer{}}
}

func (c *cache) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return c.next.RoundTrip(request)
	}
	url := request.URL.String()
	c.mutex.Lock()
	earlier, known := c.answers[url]
	c.mutex.Unlock()
	if known {
		request = request.Clone(request.Context())
		request.Header.Set("If-None-Match", earlier.header.Get("ETag"))
	}
	response, err := c.next.RoundTrip(request)
	switch {
	case err != nil:
		return nil, err
	case known && response.StatusCode == http.StatusNotModified:
		response.Body.Close()
		response.StatusCode, response.Header = http.StatusOK, earlier.header.Clone()
		response.Body = io.NopCloser(bytes.NewReader(earlier.body))
	case response.StatusCode == http.StatusOK && response.Header.Get("ETag") != "":
		body, err := peek(response)
		if err != nil {
			return nil, err
		}
		if !isFullLastPage(response.Header, body) {
			c.keep(url, answer{response.Header.Clone(), body})
		}
	}
	return response, nil
}

// isFullLastPage finds the one answer that can go stale under its tag, which covers only the body: such a page
// gains a link to the next and stays the same.
func isFullLastPage(header http.Header, body []byte) bool {
	var items []struct{}
	return !strings.Contains(header.Get("Link"), `rel="next"`) && json.Unmarshal(body, &items) == nil && len(items) == pageSize
}

func (c *cache) keep(url string, fresh answer) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.size += len(fresh.body) - len(c.answers[url].body)
	// Starting afresh costs one read of each URL still in use, and forgets those that are not.
	if c.size > cacheSize {
		clear(c.answers)
		c.size = len(fresh.body)
	}
	c.answers[url] = fresh
}
