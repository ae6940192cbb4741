package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"gocloud.dev/pubsub"
	"gocloud.dev/pubsub/awssnssqs"
	"gocloud.dev/pubsub/batcher"
	"gocloud.dev/pubsub/gcppubsubv2"
	"gocloud.dev/pubsub/rabbitpubsub"

	"github.com/trueup-iac/trueup/bot/server"
)

const (
	memoryQueue = "mem://"
	queueForms  = "mem://, amqp[s]://USER:PASSWORD@HOST/VHOST, awssqs://sqs.REGION.amazonaws.com/ACCOUNT/NAME or gcppubsub://PROJECT/TOPIC"
)

var sqsHost = regexp.MustCompile(`^sqs\.([a-z0-9-]+)\.amazonaws\.com`)

type queueOpener = func(context.Context) (*server.Queue, error)

// parseQueue returns nil for the queue in memory. One URL stands for both the topic and the subscription. It can hold
// a password, so no error repeats it.
func parseQueue(text string) (queueOpener, error) {
	if text = strings.TrimSpace(text); text == memoryQueue || text == "" {
		return nil, nil
	}
	address, err := url.Parse(text)
	// Such a character can also end the host early. The user and the start of the password would be dialled and shown.
	if err != nil || strings.Contains(address.EscapedPath()+address.RawQuery+address.EscapedFragment(), "@") {
		return nil, errors.New("--queue is not a URL: in a password, write characters such as / # ? and % as %2F %23 %3F and %25")
	}
	open := map[string]func(context.Context, url.URL) (*server.Queue, error){
		"amqp": openRabbit, "amqps": openRabbit, awssnssqs.SQSScheme: openSQS, "gcppubsub": openGooglePubSub,
	}[address.Scheme]
	if open == nil || address.Host == "" {
		return nil, fmt.Errorf("--queue must be %s", queueForms)
	}
	return func(ctx context.Context) (*server.Queue, error) { return open(ctx, *address) }, nil
}

// openRabbit dials for itself: the driver's own connection is global, cannot be closed and declares nothing.
func openRabbit(_ context.Context, address url.URL) (*server.Queue, error) {
	name := cmp.Or(address.Query().Get("queue"), "trueup")
	connection, err := amqp.DialConfig(address.String(), amqp.Config{Heartbeat: 10 * time.Second, Dial: amqp.DefaultDial(10 * time.Second)})
	if err != nil {
		return nil, fmt.Errorf("connecting to RabbitMQ at %s: %w", address.Host, err)
	}
	release := func() { _ = connection.CloseDeadline(time.Now().Add(time.Second)) }
	if err := declareRabbit(connection, name); err != nil {
		release()
		return nil, fmt.Errorf("declaring the RabbitMQ exchange and queue %q: %w", name, err)
	}
	return &server.Queue{
		Topic: rabbitpubsub.OpenTopic(connection, name, nil),
		// With no limit the broker would push its whole queue into one replica's memory.
		Subscription: rabbitpubsub.OpenSubscription(connection, name, &rabbitpubsub.SubscriptionOptions{PrefetchCount: new(100)}),
		Release:      release,
	}, nil
}

// declareRabbit leaves a queue that exists as it is, of whatever type.
func declareRabbit(connection *amqp.Connection, name string) error {
	channel, err := connection.Channel()
	if err != nil {
		return err
	}
	if _, missing := channel.QueueDeclarePassive(name, true, false, false, false, nil); missing != nil {
		// A refusal closes the channel.
		if channel, err = connection.Channel(); err != nil {
			return err
		}
		if _, err := channel.QueueDeclare(name, true, false, false, false, nil); err != nil {
			return err
		}
	}
	defer channel.Close()
	if err := channel.ExchangeDeclare(name, amqp.ExchangeFanout, true, false, false, false, nil); err != nil {
		return err
	}
	return channel.QueueBind(name, "", name, false, nil)
}

func openSQS(ctx context.Context, address url.URL) (*server.Queue, error) {
	if query, host := address.Query(), sqsHost.FindStringSubmatch(address.Host); host != nil && !query.Has("region") {
		query.Set("region", host[1])
		address.RawQuery = query.Encode()
	}
	// SQS charges by the request, and by default the driver polls four times a second.
	opener := &awssnssqs.URLOpener{SubscriptionOptions: awssnssqs.SubscriptionOptions{
		Raw: true, WaitTime: 20 * time.Second, ReceiveBatcherOptions: batcher.Options{MaxHandlers: 1},
	}}
	topic, err := opener.OpenTopicURL(ctx, &address)
	if err != nil {
		return nil, err
	}
	subscription, err := opener.OpenSubscriptionURL(ctx, &address)
	return &server.Queue{Topic: topic, Subscription: subscription}, err
}

func openGooglePubSub(ctx context.Context, address url.URL) (*server.Queue, error) {
	name := strings.Trim(address.Path, "/")
	if name == "" || strings.Contains(name, "/") {
		return nil, errors.New("a Pub/Sub queue is gcppubsub://PROJECT/TOPIC, with ?subscription=NAME if that is not the topic's name")
	}
	// The driver keeps the first context for its credentials, which are still needed during a drain.
	ctx = context.WithoutCancel(ctx)
	project := gcppubsubv2.Scheme + "://" + address.Host + "/"
	topic, err := pubsub.OpenTopic(ctx, project+name)
	if err != nil {
		return nil, err
	}
	subscription, err := pubsub.OpenSubscription(ctx, project+cmp.Or(address.Query().Get("subscription"), name))
	return &server.Queue{Topic: topic, Subscription: subscription}, err
}
