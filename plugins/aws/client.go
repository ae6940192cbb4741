package aws

import (
	"cmp"
	"context"
	"fmt"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

const (
	// parallelism is generous because a call mostly waits for its request to end. The pace protects AWS.
	parallelism = 32
	// triesUnseen is how often a resource that was just made is looked for.
	triesUnseen = 8
)

// client reaches one region of one account.
type client struct {
	api    *cloudcontrol.Client
	access resource.Access
	pace   *pace
	timing timing
}

func (*client) Parallelism() int { return parallelism }

func (*client) Close() error { return nil }

// Read returns the id as AWS spells it, with the parts of a composite one joined by "|".
func (c *client) Read(ctx context.Context, request *resource.ReadRequest) (*resource.Result, error) {
	return c.read(ctx, request.Schema, request.NativeID)
}

func (c *client) read(ctx context.Context, schema *model.Schema, id string) (*resource.Result, error) {
	output, _, err := call(ctx, c, c.api.GetResource, &cloudcontrol.GetResourceInput{TypeName: &schema.Type, Identifier: &id})
	if err != nil {
		return nil, err
	}
	if found := output.ResourceDescription; found != nil {
		// The parser's error is left out, as it could quote a secret.
		value, _ := model.ParseJSON([]byte(sdk.ToString(found.Properties)))
		if properties, ok := value.(model.Object); ok {
			return &resource.Result{NativeID: cmp.Or(sdk.ToString(found.Identifier), id), Properties: withoutSystemTags(schema, properties)}, nil
		}
	}
	return nil, fmt.Errorf("the properties that AWS returned for %q are not a JSON object", id)
}

// readNew reads a resource that was just made, which AWS may not show at once.
func (c *client) readNew(ctx context.Context, schema *model.Schema, id string) (*resource.Result, error) {
	pauses := c.timing.pauses()
	for tries := 1; ; tries++ {
		result, err := c.read(ctx, schema, id)
		if resource.CodeOf(err) != resource.NotFound || tries == triesUnseen {
			return result, err
		}
		if err := sleep(ctx, pauses.NextBackOff()); err != nil {
			return nil, err
		}
	}
}

func (c *client) List(ctx context.Context, request *resource.ListRequest) (*resource.ListResult, error) {
	input := &cloudcontrol.ListResourcesInput{TypeName: &request.Schema.Type}
	if request.PageToken != "" {
		input.NextToken = &request.PageToken
	}
	if len(request.AdditionalProperties) > 0 {
		parent := model.Object{}
		for name, value := range request.AdditionalProperties {
			parent[name] = model.String(value)
		}
		var err error
		if input.ResourceModel, err = document("the list parameters", parent); err != nil {
			return nil, err
		}
	}
	output, _, err := call(ctx, c, c.api.ListResources, input)
	if err != nil {
		return nil, err
	}
	page := &resource.ListResult{NextPageToken: sdk.ToString(output.NextToken)}
	for _, found := range output.ResourceDescriptions {
		if id := sdk.ToString(found.Identifier); id != "" {
			page.NativeIDs = append(page.NativeIDs, id)
		}
	}
	return page, nil
}
