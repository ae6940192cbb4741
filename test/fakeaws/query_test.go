package fakeaws_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

func TestRegistry(t *testing.T) {
	w := start(t, fakeaws.Config{PageSize: 1})
	client := cloudformation.NewFromConfig(w.SDKConfig())
	out, err := client.DescribeType(t.Context(), &cloudformation.DescribeTypeInput{Type: types.RegistryTypeResource, TypeName: new(grant)})
	require.NoError(t, err)
	assert.Equal(t, grantSchema, *out.Schema)
	assert.Equal(t, types.ProvisioningTypeImmutable, out.ProvisioningType)

	_, err = client.DescribeType(t.Context(), &cloudformation.DescribeTypeInput{Type: types.RegistryTypeResource, TypeName: new("test::mail::grant")})
	var unknown *types.TypeNotFoundException
	assert.ErrorAs(t, err, &unknown)

	list := func(in cloudformation.ListTypesInput) (names []string) {
		for pages := cloudformation.NewListTypesPaginator(client, &in); pages.HasMorePages(); {
			page, err := pages.NextPage(t.Context())
			require.NoError(t, err)
			for _, summary := range page.TypeSummaries {
				names = append(names, *summary.TypeName)
			}
		}
		return names
	}
	assert.Empty(t, list(cloudformation.ListTypesInput{}))
	assert.Equal(t, []string{grant, queue}, list(cloudformation.ListTypesInput{Visibility: "PUBLIC"}))
	assert.Equal(t, []string{queue}, list(cloudformation.ListTypesInput{Visibility: "PUBLIC", ProvisioningType: "FULLY_MUTABLE"}))
}

func TestRolesAccountsAndRegions(t *testing.T) {
	const other, region = "222222222222", "eu-west-1"
	w := start(t, fakeaws.Config{})
	assume := func(role string) (world, *sts.Client) {
		config := w.SDKConfig()
		config.Region, config.Credentials = region, stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), role)
		return world{w.Server, t, cloudcontrol.NewFromConfig(config)}, sts.NewFromConfig(config)
	}
	writer, identity := assume(w.AddRole(other, "apply", fakeaws.ReadWrite))
	who, err := identity.GetCallerIdentity(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, other, *who.Account)

	assert.Equal(t, "SUCCESS", writer.create(queue, named))
	assert.Equal(t, 1, w.In(other, region).Count())
	assert.Zero(t, w.In(other, fakeaws.Region).Count()+w.In(fakeaws.Account, region).Count())

	reader, _ := assume(w.AddRole(other, "read", fakeaws.ReadOnly))
	_, exception := reader.read(queue, "a")
	assert.Empty(t, exception)
	assert.Equal(t, "AccessDeniedException", reader.delete(queue, "a"))

	stranger, _ := assume("arn:aws:iam::" + other + ":role/absent")
	assert.Equal(t, "AccessDenied", stranger.delete(queue, "a"))
}
