package rig

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// Get returns the service's answer on the webhook listener.
func (s *Service) Get(path string) (status int, body string) {
	s.host.Helper()
	return s.get(s.URL + path)
}

func (s *Service) get(url string) (int, string) {
	s.host.Helper()
	status, body, err := get(url)
	s.must(err)
	return status, body
}

func get(url string) (int, string, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	// A connection that is opened ahead and never used would delay the service's shutdown.
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

// Metrics returns each series by its name and labels, as Prometheus writes them. It needs --metrics-listen.
func (s *Service) Metrics() map[string]float64 {
	s.host.Helper()
	_, text := s.get(s.metricsURL + "/metrics")
	values := map[string]float64{}
	for line := range strings.Lines(text) {
		if gap := strings.LastIndex(line, " "); !strings.HasPrefix(line, "#") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[gap+1:]), 64)
			s.must(err)
			values[line[:gap]] = value
		}
	}
	return values
}

// Deliver sends a webhook to this service, whichever one GitHub points at, and returns the answer's status.
func (s *Service) Deliver(delivery fakegithub.Delivery) int {
	s.host.Helper()
	status, err := s.github.Webhooks.Post(s.URL+"/webhook", delivery)
	s.must(err)
	return status
}
