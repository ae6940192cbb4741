package aws

import (
	"context"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// tokenLife is the 36 hours for which AWS remembers a client token, less a margin for retries and for clocks.
const tokenLife = 36*time.Hour - 15*time.Minute

func (c *client) Resume(ctx context.Context, request *resource.ResumeRequest) (*resource.Result, error) {
	if request.Action == model.Create {
		return c.resumeCreate(ctx, request)
	}
	if err := c.awaitRunning(ctx, request.Schema.Type, request.NativeID); err != nil {
		return nil, err
	}
	return c.read(ctx, request.Schema, request.NativeID)
}

// resumeCreate sends the create again. AWS answers a token that it knows with the first request's progress, and
// otherwise starts the work now.
func (c *client) resumeCreate(ctx context.Context, request *resource.ResumeRequest) (*resource.Result, error) {
	if time.Since(request.Started) > tokenLife {
		return nil, resource.Errorf(resource.OutcomeUnknown, "the create is too old to ask AWS about: it remembers a request's token for 36 hours")
	}
	create := &resource.CreateRequest{Schema: request.Schema, Properties: request.Properties, Token: request.Token}
	event, err := c.sendCreate(ctx, create)
	switch resource.CodeOf(err) {
	case resource.Invalid, resource.AlreadyExists, resource.NotFound:
		// The first request was the same, so AWS cannot have taken that either.
		return nil, withCode(resource.NotFound, err)
	case resource.Failed:
		return nil, withCode(resource.OutcomeUnknown, err)
	}
	if err != nil {
		return nil, err
	}
	result, err := c.created(ctx, create, event)
	switch {
	case fromEvent(event) == nil, resource.CodeOf(err) == resource.OutcomeUnknown:
		return result, err
	case result == nil:
		return nil, withCode(resource.NotFound, err)
	case chosenID(create) != "" && event.ErrorCode != types.HandlerErrorCodeNotStabilized:
		return nil, resource.Errorf(resource.OutcomeUnknown, "the create failed, and %q may be older than it: %w", result.NativeID, err)
	}
	return result, err
}

// awaitRunning waits for the requests that are still at work on one resource.
func (c *client) awaitRunning(ctx context.Context, resourceType, id string) error {
	input := &cloudcontrol.ListResourceRequestsInput{
		MaxResults: sdk.Int32(100),
		ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{OperationStatuses: []types.OperationStatus{
			types.OperationStatusPending, types.OperationStatusInProgress, types.OperationStatusCancelInProgress,
		}},
	}
	var running []types.ProgressEvent
	for {
		page, _, err := call(ctx, c, c.api.ListResourceRequests, input)
		if err != nil {
			return leftOpen("looking for requests that are still running", err)
		}
		running = append(running, page.ResourceRequestStatusSummaries...)
		if input.NextToken = page.NextToken; sdk.ToString(page.NextToken) == "" {
			break
		}
	}
	for _, event := range running {
		if sdk.ToString(event.TypeName) == resourceType && strings.EqualFold(sdk.ToString(event.Identifier), id) {
			if _, err := c.await(ctx, &event); err != nil {
				return err
			}
		}
	}
	return nil
}
