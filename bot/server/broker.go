package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/pubsub"
)

const (
	// sendTimeout leaves time to answer GitHub, which gives up after 10 seconds.
	sendTimeout = 5 * time.Second
	// refusalTime is how long a new subscription is given to fail. Silence proves nothing: another replica may have
	// taken the test message.
	refusalTime  = 2 * time.Second
	closeTimeout = 2 * time.Second
)

var errUnreachable = errors.New("the queue is out of reach")

// Queue is one connection to the queue that replicas share. Each message sent to Topic comes out of Subscription, at
// one replica.
type Queue struct {
	Topic        *pubsub.Topic
	Subscription *pubsub.Subscription
	// Release, when set, frees what the two were opened on.
	Release func()
}

func (q *Queue) send(ctx context.Context, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return q.Topic.Send(ctx, &pubsub.Message{Body: body})
}

func (q *Queue) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	// An acknowledgement that is lost here only makes a message come twice.
	_ = q.Subscription.Shutdown(ctx)
	_ = q.Topic.Shutdown(ctx)
	if q.Release != nil {
		q.Release()
	}
}

// broker keeps a Queue open. After an error a pubsub.Subscription is dead for good, so it opens another.
type broker struct {
	open func(context.Context) (*Queue, error)
	// take is given each message's body. It must not wait.
	take func(body []byte)
	// regained is called after an outage, in which webhooks were refused.
	regained func()
	log      *slog.Logger

	// link is nil during an outage.
	link atomic.Pointer[link]
}

type link struct {
	*Queue
	// broken has room for the first error of a send.
	broken chan error
}

// connect opens the queue and tries both of its ends, since no driver does so by itself.
func (b *broker) connect(ctx context.Context) error {
	queue, err := b.open(ctx)
	if err != nil {
		return err
	}
	if err := b.try(ctx, queue); err != nil {
		queue.close(ctx)
		return err
	}
	b.link.Store(&link{queue, make(chan error, 1)})
	return nil
}

func (b *broker) try(ctx context.Context, queue *Queue) error {
	if err := queue.send(ctx, message{}); err != nil {
		return fmt.Errorf("sending a test message: %w", err)
	}
	brief, cancel := context.WithTimeout(ctx, refusalTime)
	defer cancel()
	if err := b.receive(brief, queue); err != nil && brief.Err() == nil {
		return fmt.Errorf("receiving: %w", err)
	}
	return nil
}

// receive acknowledges a message before its work is done. An apply outlasts any broker's deadline, and messages held
// for one busy repository would keep back those of the others. What a killed replica had taken, the sweep finds.
func (b *broker) receive(ctx context.Context, queue *Queue) error {
	received, err := queue.Subscription.Receive(ctx)
	if err != nil {
		return err
	}
	b.take(received.Body)
	received.Ack()
	return nil
}

// listen takes messages until ctx ends, and leaves the queue open for sending. It follows a connect.
func (b *broker) listen(ctx context.Context) {
	for {
		current := b.link.Load()
		err := b.receiveUntilBroken(ctx, current)
		if ctx.Err() != nil {
			return
		}
		b.link.Store(nil)
		b.log.Error("the queue is lost", "error", err)
		current.close(ctx)
		pauses := backoff.NewExponentialBackOff()
		pauses.MaxInterval = 10 * time.Second
		_, err = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, b.connect(ctx) },
			backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0),
			backoff.WithNotify(func(err error, _ time.Duration) { b.log.Warn("the queue is still lost", "error", err) }))
		if err != nil {
			return
		}
		b.regained()
		b.log.Info("the queue is back")
	}
}

func (b *broker) receiveUntilBroken(ctx context.Context, current *link) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() {
		select {
		case err := <-current.broken:
			end(err)
		case <-ctx.Done():
		}
	}()
	for ctx.Err() == nil {
		if err := b.receive(ctx, current.Queue); err != nil {
			end(err)
		}
	}
	return context.Cause(ctx)
}

func (b *broker) isUp() bool { return b.link.Load() != nil }

// send gives the connection up after an error, because a broker that has stalled would let messages pile up here.
func (b *broker) send(repository string, jobs []job) error {
	current := b.link.Load()
	if current == nil {
		return errUnreachable
	}
	for some := range slices.Chunk(jobs, jobsPerMessage) {
		if err := current.send(context.Background(), message{repository, some}); err != nil {
			select {
			case current.broken <- err:
			default:
			}
			// The cause goes to the log. It can name private hosts, and this error is shown on GitHub.
			return errUnreachable
		}
	}
	return nil
}

func (b *broker) close(ctx context.Context) {
	if current := b.link.Swap(nil); current != nil {
		current.close(ctx)
	}
}
