// Package chain loads the AWS SDK's standard configuration and credential chain.
package chain

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// Load is config.LoadDefaultConfig, except that the chain's own calls to STS follow AWS_ENDPOINT_URL. The SDK builds
// their client before it reads that variable, and would send them to AWS itself. sessionName is for a role whose
// profile gives none.
func Load(ctx context.Context, sessionName string, options ...func(*config.LoadOptions) error) (aws.Config, error) {
	return config.LoadDefaultConfig(ctx, append(options,
		config.WithAssumeRoleCredentialOptions(func(role *stscreds.AssumeRoleOptions) {
			role.RoleSessionName = cmp.Or(role.RoleSessionName, sessionName)
			if client, ok := role.Client.(*sts.Client); ok {
				role.Client = sts.New(client.Options(), useEndpointVariable)
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(role *stscreds.WebIdentityRoleOptions) {
			role.RoleSessionName = cmp.Or(role.RoleSessionName, sessionName)
			if client, ok := role.Client.(*sts.Client); ok {
				role.Client = sts.New(client.Options(), useEndpointVariable)
			}
		}))...)
}

func useEndpointVariable(options *sts.Options) {
	env, err := config.NewEnvConfig()
	if err == nil && options.BaseEndpoint == nil && env.BaseEndpoint != "" && !aws.ToBool(env.IgnoreConfiguredEndpoints) {
		options.BaseEndpoint = &env.BaseEndpoint
	}
}
