package rig_test

import (
	"fmt"
	"net/http"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// failing is a host that expects to be ended, and keeps the reason.
type failing struct {
	*testing.T
	reason string
}

func (f *failing) Fatalf(format string, args ...any) {
	f.reason = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func failureOf(t *testing.T, scenario func(fakegithub.Host)) string {
	host, done := &failing{T: t}, make(chan struct{})
	go func() {
		defer close(done)
		scenario(host)
	}()
	<-done
	return host.reason
}

func TestWebhooksFollowARestartedService(t *testing.T) {
	github := fakegithub.Start(t)
	service := rig.NewService(t, github, github.CreateRepository("example/infra"))
	for _, end := range []func(){service.Stop, service.Kill, service.Stop} {
		service.Start()
		github.Webhooks.Send(fakegithub.Delivery{ID: "1", Event: "ping", Body: []byte("{}")})
		attempts := github.Webhooks.Attempts()
		require.NoError(t, attempts[len(attempts)-1].Err)
		assert.Less(t, attempts[len(attempts)-1].Status, http.StatusMultipleChoices)
		end()
	}
	assert.Len(t, github.Webhooks.Attempts(), 3)
}

func TestAServiceThatDiesFailsWithItsLog(t *testing.T) {
	reason := failureOf(t, func(host fakegithub.Host) {
		github := fakegithub.Start(host)
		service := rig.NewService(host, github, github.CreateRepository("example/infra"))
		service.Env = []string{"TRUEUP_WEBHOOK_SECRET="}
		service.Start()
	})
	assert.Contains(t, reason, "the service ended with exit status 1")
	assert.Contains(t, reason, "TRUEUP_WEBHOOK_SECRET")
}

func TestUnappliedCodeIsNotConverged(t *testing.T) {
	reason := failureOf(t, func(host fakegithub.Host) {
		github := fakegithub.Start(host)
		repo := github.CreateRepository("example/infra", fakegithub.Files{"main.pkl": `
amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@local/fs.pkl"

forma {
  new formae.Stack { label = "files" }
  new formae.Target { label = "disk"; config = new fs.Config {} }
  new fs.File { label = "note"; name = "note.txt" }
}`})
		rig.NewService(host, github, repo).RequireConverged(repo)
	})
	assert.Contains(t, reason, "a second simulation is not empty: exit status 2")
}
