package fakegithub

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// WebhookSecret signs every delivery.
const WebhookSecret = "stand-in webhook secret"

const deliveryTimeout = 10 * time.Second

// Delivery is one webhook. Sent again, it keeps its ID, like a redelivery.
type Delivery struct {
	ID, Event string
	// Action repeats the body's, for picking deliveries out.
	Action string
	Body   []byte
}

// Attempt is a delivery that was sent, and the answer to it.
type Attempt struct {
	Delivery
	// Status is 0 if there was no answer, and then Err says why.
	Status int
	Err    error
}

// Webhooks sends events in the background, one at a time and in order. Like GitHub
// it never retries, so an event with no receiver is lost.
//
// To lose events, call Hold and then Drop. To reorder or repeat them, call Hold,
// then Take, and pass them to Send in any order and as often as wanted.
type Webhooks struct {
	client  http.Client
	context context.Context
	cancel  context.CancelFunc

	mu       sync.Mutex
	url      string
	holding  bool
	held     []Delivery
	attempts []Attempt
	// idle is closed when the last delivery queued so far has been attempted.
	idle chan struct{}
}

func newWebhooks() *Webhooks {
	w := &Webhooks{idle: make(chan struct{})}
	w.client = http.Client{Timeout: deliveryTimeout, Transport: &http.Transport{DisableKeepAlives: true}}
	w.context, w.cancel = context.WithCancel(context.Background())
	close(w.idle)
	return w
}

// SetURL says where deliveries go from now on. With an empty URL they are lost.
func (w *Webhooks) SetURL(url string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.url = url
}

// Hold keeps new events back until Release or Drop.
func (w *Webhooks) Hold() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holding = true
}

// Take removes and returns the events held so far, oldest first, and goes on holding.
func (w *Webhooks) Take() []Delivery {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := w.held
	w.held = nil
	return held
}

// Release sends the held events in order and stops holding.
func (w *Webhooks) Release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue(w.held...)
	w.holding, w.held = false, nil
}

// Drop loses the held events and stops holding.
func (w *Webhooks) Drop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holding, w.held = false, nil
}

// Send signs and sends deliveries, even while holding.
func (w *Webhooks) Send(deliveries ...Delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue(slices.Clone(deliveries)...)
}

// Attempts waits for the deliveries under way, and returns all that were ever sent.
func (w *Webhooks) Attempts() []Attempt {
	w.mu.Lock()
	idle := w.idle
	w.mu.Unlock()
	<-idle

	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.attempts)
}

func (w *Webhooks) stop() {
	w.cancel()
	w.Attempts()
}

func (w *Webhooks) publish(d Delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.holding {
		w.held = append(w.held, d)
	} else {
		w.queue(d)
	}
}

func (w *Webhooks) queue(deliveries ...Delivery) {
	if w.url == "" {
		return
	}
	url, previous, done := w.url, w.idle, make(chan struct{})
	w.idle = done
	go func() {
		defer close(done)
		<-previous
		for _, d := range deliveries {
			status, err := w.Post(url, d)
			w.mu.Lock()
			w.attempts = append(w.attempts, Attempt{Delivery: d, Status: status, Err: err})
			w.mu.Unlock()
		}
	}()
}

// Post signs one delivery, sends it to url now and returns the status of the answer. It is not among the Attempts.
func (w *Webhooks) Post(url string, d Delivery) (int, error) {
	request, err := http.NewRequestWithContext(w.context, http.MethodPost, url, bytes.NewReader(d.Body))
	if err != nil {
		return 0, err
	}
	signature := hmac.New(sha256.New, []byte(WebhookSecret))
	signature.Write(d.Body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "GitHub-Hookshot/stand-in")
	request.Header.Set("X-GitHub-Event", d.Event)
	request.Header.Set("X-GitHub-Delivery", d.ID)
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	response, err := w.client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
