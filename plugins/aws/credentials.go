package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/trueup-iac/trueup/plugins/aws/internal/chain"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// renewalMargin keeps a request from being signed with credentials that expire on its way.
const renewalMargin = time.Minute

// signIn returns a configuration whose credentials are known to work, and to belong to the target's account.
func (p *Plugin) signIn(ctx context.Context, t target, access resource.Access) (sdk.Config, error) {
	session, err := p.load(ctx, t.region)
	if err != nil {
		return session, err
	}
	role, setting := t.role(access)
	if role != "" {
		provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(session), role, func(options *stscreds.AssumeRoleOptions) {
			options.RoleSessionName = p.sessionName() + "-" + strings.TrimSuffix(setting, "Role")
		})
		session.Credentials = sdk.NewCredentialsCache(provider, renewEarly)
		if _, err := session.Credentials.Retrieve(ctx); err != nil {
			return session, fmt.Errorf("assuming %s %s: %w", setting, role, fromSDK(err))
		}
	}
	if t.account == "" {
		return session, nil
	}
	identity, err := sts.NewFromConfig(session).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return session, fmt.Errorf("verifying the AWS account: %w", fromSDK(err))
	}
	if account := sdk.ToString(identity.Account); account != t.account {
		return session, resource.Errorf(resource.Denied,
			"the AWS credentials belong to account %s, but the target is in account %s: use that account's credentials, or set %s to a role in it",
			account, t.account, setting)
	}
	return session, nil
}

// load finds the credentials that come before any role of the target.
func (p *Plugin) load(ctx context.Context, region string) (sdk.Config, error) {
	httpClient := awshttp.NewBuildableClient().WithTimeout(p.timing.answer).WithTransportOptions(func(transport *http.Transport) {
		transport.MaxIdleConnsPerHost = parallelism
	})
	session, err := chain.Load(ctx, p.sessionName(),
		config.WithRegion(region), config.WithSharedConfigProfile(p.profile), config.WithHTTPClient(httpClient),
		config.WithLogger(logging.Nop{}), config.WithCredentialsCacheOptions(renewEarly))
	_, noProfile := errors.AsType[config.SharedConfigProfileNotExistError](err)
	machine := err == nil && isMachineRole(session.Credentials)
	if p.profile != "" && (noProfile || machine) {
		return session, resource.Errorf(resource.Denied,
			"this repository has no AWS credentials: the service's operator has to put them in the AWS profile %q", p.profile)
	}
	if err != nil {
		return session, resource.Errorf(resource.Denied, "reading the AWS configuration: %w", err)
	}
	_, err = session.Credentials.Retrieve(ctx)
	switch {
	case err == nil:
		return session, nil
	case ctx.Err() != nil:
		return session, context.Cause(ctx)
	case firstSource(session.Credentials) == sdk.CredentialSourceIMDS:
		// The instance's role is the chain's last resort, and its error would only confuse whoever has no instance.
		return session, resource.Errorf(resource.Denied, "found no AWS credentials: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "+
			"AWS_SECRET_ACCESS_KEY, or run where AWS provides a role (in a workflow, after aws-actions/configure-aws-credentials)")
	}
	return session, resource.Errorf(resource.Denied, "getting AWS credentials: %w", fromSDK(err))
}

// sessionName is what CloudTrail shows as the caller.
func (p *Plugin) sessionName() string { return cmp.Or(p.profile, "trueup") }

func renewEarly(options *sdk.CredentialsCacheOptions) { options.ExpiryWindow = renewalMargin }

// isMachineRole reports whether the SDK fell back on the role of the instance or container, as it does even for a
// named profile when that has no credentials of its own.
func isMachineRole(provider sdk.CredentialsProvider) bool {
	source := firstSource(provider)
	return source == sdk.CredentialSourceIMDS || source == sdk.CredentialSourceHTTP
}

func firstSource(provider sdk.CredentialsProvider) sdk.CredentialSource {
	if sources, ok := provider.(sdk.CredentialProviderSource); ok && len(sources.ProviderSources()) > 0 {
		return sources.ProviderSources()[0]
	}
	return sdk.CredentialSourceUndefined
}
