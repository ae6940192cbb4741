// Package aws manages AWS resources through the Cloud Control API. It knows no resource type: all that it needs to
// know of one is in its model.Schema.
package aws

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// Plugin serves the AWS types.
type Plugin struct {
	profile string
	timing  timing
}

// New returns the plugin. Given the name of a shared-config profile, it takes credentials from that profile and from
// nowhere else. Given "", it uses the SDK's standard chain.
func New(profile string) *Plugin { return &Plugin{profile: profile, timing: usualTiming} }

// Namespace returns "AWS".
func (*Plugin) Namespace() string { return "AWS" }

// Locate returns the region, and the account if the settings name one.
func (*Plugin) Locate(config model.Object) (model.Location, error) {
	target, err := parseTarget(config)
	if err != nil {
		return nil, err
	}
	location := model.Location{"region": target.region}
	if target.account != "" {
		location["account"] = target.account
	}
	return location, nil
}

// Open finds credentials, assumes the role that goes with the access, and verifies the account.
func (p *Plugin) Open(ctx context.Context, config model.Object, access resource.Access) (resource.Client, error) {
	target, err := parseTarget(config)
	if err != nil {
		return nil, err
	}
	session, err := p.signIn(ctx, target, access)
	if err != nil {
		return nil, err
	}
	api := cloudcontrol.NewFromConfig(session, func(options *cloudcontrol.Options) {
		// The SDK's retries would hide throttling from the rate, and hide that an earlier attempt may have got through.
		options.Retryer, options.RetryMaxAttempts = sdk.NopRetryer{}, 0
	})
	return &client{api: api, access: access, pace: newPace(), timing: p.timing}, nil
}
