package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
)

// maxPayload is the most that GitHub ever sends.
const maxPayload = 25 << 20

type webhook struct {
	secret []byte
	queues map[string]*queue
	log    *slog.Logger
}

// receive answers in words, because GitHub shows the answer to whoever is setting the App up.
func (w *webhook) receive(c echo.Context) error {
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
	expected := hmac.New(sha256.New, w.secret)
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
	queue := w.queues[event.Repository]
	switch {
	case len(tasks) == 0:
		return c.String(http.StatusOK, "ignored: nothing to do for this event\n")
	case queue == nil:
		return c.String(http.StatusOK, "ignored: this repository is not among those given with --repository\n")
	}
	w.log.Info("event", "repository", event.Repository, "name", name, "delivery", request.Header.Get("X-GitHub-Delivery"))
	queue.add(tasks...)
	return c.String(http.StatusAccepted, "accepted\n")
}
