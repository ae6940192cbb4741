package aws

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/cenkalti/backoff/v5"

	"github.com/trueup-iac/trueup/plugins/resource"
)

// timing holds the plugin's waits.
type timing struct {
	// answer bounds one HTTP request.
	answer time.Duration
	// Pauses between tries and between polls grow from firstPause to longestPause.
	firstPause, longestPause time.Duration
}

var usualTiming = timing{answer: time.Minute, firstPause: 50 * time.Millisecond, longestPause: 10 * time.Second}

// How often one call is sent at most.
const (
	triesUnanswered = 4
	triesThrottled  = 12
)

func (t timing) pauses() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: t.firstPause, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: t.longestPause,
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}

// operation is a method of the SDK's client.
type operation[In, Out any] func(context.Context, *In, ...func(*cloudcontrol.Options)) (*Out, error)

// call sends a request at the target's pace, and again while it is throttled or unanswered. That is safe because
// every mutation carries its token. lost reports that some try went unanswered, and so may have got through.
func call[In, Out any](ctx context.Context, c *client, send operation[In, Out], input *In) (output *Out, lost bool, err error) {
	pauses, throttled, unanswered := c.timing.pauses(), 0, 0
	for {
		if err := c.pace.Wait(ctx); err != nil {
			return nil, unanswered > 0, fmt.Errorf("waiting to call AWS: %w", err)
		}
		if output, err = send(ctx, input); err == nil {
			c.pace.accepted(time.Now())
			return output, unanswered > 0, nil
		}
		err = fromSDK(err)
		switch {
		case isThrottling(err):
			c.pace.throttled(time.Now())
			throttled++
		case resource.CodeOf(err) == "":
			unanswered++
		default:
			return nil, unanswered > 0, err
		}
		if throttled == triesThrottled || unanswered == triesUnanswered || sleep(ctx, pauses.NextBackOff()) != nil {
			return nil, unanswered > 0, err
		}
	}
}
