package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/trueup-iac/trueup/plugins/resource"
)

func (c *client) Delete(ctx context.Context, request *resource.DeleteRequest) error {
	input := &cloudcontrol.DeleteResourceInput{TypeName: &request.Schema.Type, Identifier: &request.NativeID, ClientToken: &request.Token}
	event, err := mutate(ctx, c, c.api.DeleteResource, input, func(output *cloudcontrol.DeleteResourceOutput) *types.ProgressEvent {
		return output.ProgressEvent
	})
	if err == nil {
		err = fromEvent(event)
	}
	switch code := resource.CodeOf(err); {
	case code == resource.NotFound:
		// A handler says NotFound also of a part of the resource, and dropping the record then would orphan the rest.
		_, readErr := c.read(ctx, request.Schema, request.NativeID)
		if resource.CodeOf(readErr) == resource.NotFound {
			return nil
		}
		return withCode(resource.Failed, err)
	case event != nil && code != resource.Denied && saysInUse.MatchString(refusalOf(err).message):
		return withCode(resource.InUse, err)
	}
	return err
}
