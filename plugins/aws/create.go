package aws

import (
	"context"
	"errors"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

func (c *client) Create(ctx context.Context, request *resource.CreateRequest) (*resource.Result, error) {
	taken, err := c.isTaken(ctx, request)
	if err != nil {
		return nil, err
	}
	event, err := c.sendCreate(ctx, request)
	if err != nil {
		return nil, err
	}
	if failure := fromEvent(event); failure != nil && taken {
		return nil, failure
	}
	return c.created(ctx, request, event)
}

// isTaken reports whether the name that a create asks for is in use. A failed create echoes that name whatever the
// cause, and somebody else's resource must not pass for what it left behind.
func (c *client) isTaken(ctx context.Context, request *resource.CreateRequest) (bool, error) {
	id := chosenID(request)
	if id == "" {
		return false, nil
	}
	_, err := c.read(ctx, request.Schema, id)
	switch resource.CodeOf(err) {
	case resource.Denied, resource.Transient:
		return false, err
	case resource.NotFound, resource.Invalid, resource.Failed:
		return false, nil
	}
	// Some handlers answer for an absent resource with an internal error, and must not bar its creation.
	if err != nil && refusalOf(err).name == "" {
		return false, withCode(resource.Failed, err)
	}
	return err == nil, nil
}

// chosenID returns the id that the properties spell out, or "" if AWS picks any part of it.
func chosenID(request *resource.CreateRequest) string {
	var parts []string
	for _, name := range request.Schema.Identifier {
		part, ok := model.ScalarText(request.Properties.Lookup(name))
		if !ok {
			return ""
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "|")
}

// sendCreate sends the same bytes for the same request, as AWS demands of a token that is used again.
func (c *client) sendCreate(ctx context.Context, request *resource.CreateRequest) (*types.ProgressEvent, error) {
	state, err := document("the properties", without(request.Schema.Root(), request.Properties, isReadOnly))
	if err != nil {
		return nil, err
	}
	input := &cloudcontrol.CreateResourceInput{TypeName: &request.Schema.Type, DesiredState: state, ClientToken: &request.Token}
	return mutate(ctx, c, c.api.CreateResource, input, func(output *cloudcontrol.CreateResourceOutput) *types.ProgressEvent {
		return output.ProgressEvent
	})
}

// created returns what came of a create that has ended. The result is nil only if nothing is known to be left of it.
func (c *client) created(ctx context.Context, request *resource.CreateRequest, event *types.ProgressEvent) (*resource.Result, error) {
	id := sdk.ToString(event.Identifier)
	if failure := fromEvent(event); failure != nil {
		return c.leftBehind(ctx, request, id, failure)
	}
	if id == "" {
		return nil, withCode(resource.OutcomeUnknown, errors.New("AWS reported success without the new resource's id"))
	}
	result, err := c.readNew(ctx, request.Schema, id)
	switch {
	case err == nil:
		return result, nil
	case resource.CodeOf(err) == resource.NotFound:
		return &resource.Result{NativeID: id}, resource.Errorf(resource.Failed, "AWS reported success, but does not show the new resource: %w", err)
	}
	return &resource.Result{NativeID: id}, leftOpen("reading the new resource "+id, err)
}

func (c *client) leftBehind(ctx context.Context, request *resource.CreateRequest, id string, failure error) (*resource.Result, error) {
	code := resource.CodeOf(failure)
	if code == resource.AlreadyExists || code != resource.Transient && saysExists.MatchString(failure.Error()) {
		if id != "" && chosenID(request) == "" {
			// The id may be an older resource's, or that of a new one of which only a part, such as a rule, was a duplicate.
			return nil, resource.Errorf(resource.OutcomeUnknown, "the create failed, and %q may be left of it or be older: %w", id, failure)
		}
		return nil, withCode(resource.AlreadyExists, failure)
	}
	if id == "" {
		return nil, failure
	}
	// An id is no proof of a resource: it may be a name that was picked before the work began.
	if code == resource.Transient || chosenID(request) != "" {
		if _, err := c.readNew(ctx, request.Schema, id); resource.CodeOf(err) == resource.NotFound {
			return nil, failure
		}
	}
	return &resource.Result{NativeID: id}, withCode(resource.Failed, failure)
}
