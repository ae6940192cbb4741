package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/trueup-iac/trueup/plugins/resource"
)

func (c *client) Update(ctx context.Context, request *resource.UpdateRequest) (*resource.Result, error) {
	operations := patch(request.Schema.Root(), request.Prior, request.Desired)
	if len(operations) == 0 {
		return c.read(ctx, request.Schema, request.NativeID)
	}
	text, err := document("the update", operations)
	if err != nil {
		return nil, err
	}
	input := &cloudcontrol.UpdateResourceInput{
		TypeName: &request.Schema.Type, Identifier: &request.NativeID, PatchDocument: text, ClientToken: &request.Token,
	}
	event, err := mutate(ctx, c, c.api.UpdateResource, input, func(output *cloudcontrol.UpdateResourceOutput) *types.ProgressEvent {
		return output.ProgressEvent
	})
	if refusalOf(err).name == "UnsupportedAction" {
		return nil, withCode(resource.NeedsReplacement, err)
	}
	if err != nil {
		return nil, err
	}
	if failure := fromEvent(event); failure != nil {
		return nil, c.confirm(ctx, request, failure)
	}
	result, err := c.readNew(ctx, request.Schema, request.NativeID)
	if err != nil {
		return nil, leftOpen("reading it after the update", err)
	}
	return result, nil
}

// confirm keeps the code of a failed update only if a read bears out what it promises. A handler may be throttled
// halfway, and says NotFound also of a thing that the resource refers to.
func (c *client) confirm(ctx context.Context, request *resource.UpdateRequest, failure error) error {
	code := resource.CodeOf(failure)
	if code != resource.NotFound && code != resource.Transient {
		return failure
	}
	live, err := c.read(ctx, request.Schema, request.NativeID)
	gone := resource.CodeOf(err) == resource.NotFound
	untouched := err == nil && showSame(request.Schema.Root(), request.Prior, live.Properties)
	if code == resource.NotFound && gone || code == resource.Transient && untouched {
		return failure
	}
	return withCode(resource.Failed, failure)
}
