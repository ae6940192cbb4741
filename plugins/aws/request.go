package aws

import (
	"context"
	"errors"
	"time"
	"unicode/utf8"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

const (
	// documentLimit is the most characters that Cloud Control takes as properties or as a patch.
	documentLimit = 262_144
	// failedPolls is how many polls in a row may fail before a request is left for the next run to settle.
	failedPolls = 6
)

var errNoProgress = errors.New("AWS answered without the request's status")

func document(what string, value model.Value) (*string, error) {
	text, err := model.PlainJSON(value)
	if err != nil {
		return nil, invalid("%s: %w", what, err)
	}
	if size := utf8.RuneCount(text); size > documentLimit {
		return nil, invalid("%s would take %d characters of JSON, and Cloud Control takes at most %d; keep large content in S3", what, size, documentLimit)
	}
	return sdk.String(string(text)), nil
}

// mutate starts a request and returns its last event. An error with a code means that AWS did not take the request.
func mutate[In, Out any](ctx context.Context, c *client, send operation[In, Out], input *In, progress func(*Out) *types.ProgressEvent) (*types.ProgressEvent, error) {
	if c.access != resource.WriteAccess {
		return nil, resource.Errorf(resource.Denied, "the target was opened for reading only")
	}
	output, lost, err := call(ctx, c, send, input)
	switch {
	case err != nil && lost:
		return nil, leftOpen("the request may have reached AWS", err)
	case err != nil:
		return nil, err
	case progress(output) == nil:
		return nil, errNoProgress
	}
	return c.await(ctx, progress(output))
}

// await polls until a request has ended. Its errors have no code, since the request goes on without it.
func (c *client) await(ctx context.Context, event *types.ProgressEvent) (*types.ProgressEvent, error) {
	const doing = "waiting for AWS to finish the request"
	input := &cloudcontrol.GetResourceRequestStatusInput{RequestToken: event.RequestToken}
	pauses, failures := c.timing.pauses(), 0
	for !hasEnded(event) {
		pause := pauses.NextBackOff()
		if event.RetryAfter != nil {
			// The cap also covers a clock that is wrong.
			pause = max(pause, min(time.Until(*event.RetryAfter), c.timing.longestPause))
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, leftOpen(doing, err)
		}
		output, _, err := call(ctx, c, c.api.GetResourceRequestStatus, input)
		if err == nil && output.ProgressEvent == nil {
			err = errNoProgress
		}
		if err != nil {
			if failures++; failures == failedPolls {
				return nil, leftOpen(doing, err)
			}
			continue
		}
		if output.ProgressEvent.Identifier == nil {
			output.ProgressEvent.Identifier = event.Identifier
		}
		event, failures = output.ProgressEvent, 0
	}
	if isThrottling(fromEvent(event)) {
		c.pace.throttled(time.Now())
	}
	return event, nil
}

func hasEnded(event *types.ProgressEvent) bool {
	status := event.OperationStatus
	return status == types.OperationStatusSuccess || status == types.OperationStatusFailed || status == types.OperationStatusCancelComplete
}
