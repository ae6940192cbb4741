package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

const (
	// maxPayload is the most that GitHub ever sends.
	maxPayload = 25 << 20
	// maxUnverified bounds the bodies of all webhooks in hand. Anyone can send one, since the signature is checked last.
	maxUnverified = 128 << 20

	leftToSweep = ": the next sweep does this event's work\n"
)

var errCrowded = errors.New("too many large payloads are arriving at once")

// countedBody adds the bytes that it has read to a total. It counts them as they come, so a slow sender reserves nothing.
type countedBody struct {
	io.Reader
	total *atomic.Int64
	own   int64
}

func (b *countedBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	b.own += int64(n)
	if b.total.Add(int64(n)) > maxUnverified {
		return n, errCrowded
	}
	return n, err
}

func (b *countedBody) release() { b.total.Add(-b.own) }

// receiveWebhook answers in words, because GitHub shows the answer to whoever is setting the App up.
func (r *replica) receiveWebhook(c echo.Context) error {
	request := c.Request()
	digest, signed := strings.CutPrefix(request.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digest)
	if !signed || err != nil || len(signature) != sha256.Size {
		return c.String(http.StatusUnauthorized, "no valid X-Hub-Signature-256 header: set the App's webhook secret\n")
	}
	body := &countedBody{Reader: http.MaxBytesReader(c.Response().Writer, request.Body, maxPayload), total: &r.unverified}
	defer body.release()
	payload, err := io.ReadAll(body)
	if errors.Is(err, errCrowded) {
		return c.String(http.StatusServiceUnavailable, err.Error()+leftToSweep)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return c.String(http.StatusRequestEntityTooLarge, "the payload is larger than 25 MiB\n")
	}
	if err != nil {
		return c.String(http.StatusBadRequest, "the payload was cut short\n")
	}
	expected := hmac.New(sha256.New, r.Secret)
	expected.Write(payload)
	if !hmac.Equal(signature, expected.Sum(nil)) {
		return c.String(http.StatusUnauthorized, "wrong signature: the App's secret is not TRUEUP_WEBHOOK_SECRET\n")
	}

	name := request.Header.Get("X-GitHub-Event")
	event, err := github.ParseEvent(name, payload)
	if err != nil {
		return c.String(http.StatusBadRequest, err.Error()+"\n")
	}
	tasks := bot.TasksFor(event)
	t := r.tenants[event.Repository]
	switch {
	case len(tasks) == 0:
		return c.String(http.StatusOK, "ignored: nothing to do for this event\n")
	case t == nil:
		return c.String(http.StatusOK, "ignored: this repository is not among those given with --repository\n")
	}
	delivery := request.Header.Get("X-GitHub-Delivery")
	if err := t.offer(jobsFor(delivery, tasks...)); err != nil {
		t.log.Warn("event refused", "name", name, "delivery", delivery, "error", err)
		return c.String(http.StatusServiceUnavailable, err.Error()+leftToSweep)
	}
	t.log.Info("event", "name", name, "delivery", delivery)
	return c.String(http.StatusAccepted, "accepted\n")
}
