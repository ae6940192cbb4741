package schema

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/trueup-iac/trueup/plugins/aws/internal/chain"
	"github.com/trueup-iac/trueup/plugins/resource"
)

const (
	// defaultRegion is the one that has the most types.
	defaultRegion = "us-east-1"
	pageSize      = 100
	// The registry's rate is low, so a long list of types is throttled more often than the SDK's defaults allow for.
	maxAttempts = 8
	maxBackoff  = 2 * time.Second
)

var wellFormed = regexp.MustCompile(`^AWS(::[A-Za-z0-9]{2,64}){2}$`)

// CloudFormation is the Registry that the usual AWS environment leads to. The zero value connects at its first call.
type CloudFormation struct {
	client *cloudformation.Client
}

func (c *CloudFormation) connect(ctx context.Context) error {
	if c.client != nil {
		return nil
	}
	settings, err := chain.Load(ctx, "trueup", config.WithDefaultRegion(defaultRegion))
	if err != nil {
		return fmt.Errorf("reading the AWS settings: %w", err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return fmt.Errorf("schemas come from CloudFormation, which needs AWS credentials, of any account: "+
			"set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (%w)", err)
	}
	c.client = cloudformation.NewFromConfig(settings, func(options *cloudformation.Options) {
		options.Retryer = retry.NewStandard(func(standard *retry.StandardOptions) {
			standard.MaxAttempts, standard.MaxBackoff = maxAttempts, maxBackoff
		})
	})
	return nil
}

// TypeNames lists AWS's own resource types in the region.
func (c *CloudFormation) TypeNames(ctx context.Context) ([]string, error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	pages := cloudformation.NewListTypesPaginator(c.client, &cloudformation.ListTypesInput{
		Type:       types.RegistryTypeResource,
		Visibility: types.VisibilityPublic,
		Filters:    &types.TypeFilters{Category: types.CategoryAwsTypes},
		MaxResults: aws.Int32(pageSize),
	})
	var names []string
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing AWS's types: %w", err)
		}
		for _, summary := range page.TypeSummaries {
			names = append(names, aws.ToString(summary.TypeName))
		}
	}
	return names, nil
}

// Schema returns a type's schema as the region has it.
func (c *CloudFormation) Schema(ctx context.Context, typeName string) ([]byte, error) {
	missing := resource.Errorf(resource.NotFound, "there is no type %q", typeName)
	if !wellFormed.MatchString(typeName) {
		return nil, missing
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	answer, err := c.client.DescribeType(ctx, &cloudformation.DescribeTypeInput{Type: types.RegistryTypeResource, TypeName: &typeName})
	if _, notFound := errors.AsType[*types.TypeNotFoundException](err); notFound {
		return nil, missing
	}
	if err != nil {
		return nil, fmt.Errorf("fetching the schema of %s: %w", typeName, err)
	}
	return []byte(aws.ToString(answer.Schema)), nil
}
