package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

// maxPayload is the most that GitHub ever sends.
const maxPayload = 25 << 20

// receiveWebhook answers in words, because GitHub shows the answer to whoever is setting the App up.
func (r *replica) receiveWebhook(c echo.Context) error {
	request := c.Request()
	digest, signed := strings.CutPrefix(request.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digest)
	if !signed || err != nil || len(signature) != sha256.Size {
		return c.String(http.StatusUnauthorized, "no valid X-Hub-Signature-256 header: set the App's webhook secret\n")
	}
	payload, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, request.Body, maxPayload))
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
		return c.String(http.StatusServiceUnavailable, err.Error()+": the next sweep does this event's work\n")
	}
	t.log.Info("event", "name", name, "delivery", delivery)
	return c.String(http.StatusAccepted, "accepted\n")
}
