package aws

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/aws/schema"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
)

const prod = "333333333333"

// roleOfAList opens a target and returns the role under which it lists.
func (c *cloud) roleOfAList(plugin *Plugin, config model.Object, access resource.Access) string {
	c.t.Helper()
	c.ClearCalls()
	opened, err := plugin.Open(c.t.Context(), config, access)
	require.NoError(c.t, err)
	_, err = opened.List(c.t.Context(), &resource.ListRequest{Schema: queue})
	require.NoError(c.t, err)
	return c.Calls("ListResources")[0].Role
}

func useProfiles(t *testing.T, text string) {
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("AWS_CONFIG_FILE", path)
}

func TestEachAccessAssumesItsOwnRole(t *testing.T) {
	c := newCloud(t)
	read, apply := c.AddRole(prod, "read", fakeaws.ReadOnly), c.AddRole(prod, "apply", fakeaws.ReadWrite)
	config := inRegion.With("readRole", model.String(read)).With("applyRole", model.String(apply))
	assert.Equal(t, read, c.roleOfAList(hasty(""), config, resource.ReadAccess))
	assert.Equal(t, apply, c.roleOfAList(hasty(""), config, resource.WriteAccess))

	_, err := hasty("").Open(t.Context(), config.With("readRole", model.String(read+"2")), resource.ReadAccess)
	requireCode(t, resource.Denied, err)
	assert.ErrorContains(t, err, "assuming readRole")
}

func TestCredentialsOfAnotherAccountAreRefused(t *testing.T) {
	c := newCloud(t)
	for name, value := range map[string]string{"account": prod, "applyRole": c.AddRole(prod, "apply", fakeaws.ReadWrite)} {
		_, err := hasty("").Open(t.Context(), inRegion.With(name, model.String(value)), resource.ReadAccess)
		requireCode(t, resource.Denied, err)
		assert.ErrorContains(t, err, "set readRole")
	}
	assert.Equal(t, c.Calls("GetCallerIdentity"), c.Calls())

	own := c.AddRole(fakeaws.Account, "apply", fakeaws.ReadWrite)
	assert.Empty(t, c.roleOfAList(hasty(""), inRegion.With("applyRole", model.String(own)), resource.ReadAccess))
}

func TestAReaderChangesNothing(t *testing.T) {
	c := newCloud(t)
	reader, err := hasty("").Open(t.Context(), inRegion, resource.ReadAccess)
	require.NoError(t, err)
	_, err = reader.Create(t.Context(), c.creation(network, `{}`))
	requireCode(t, resource.Denied, err)
	assert.Empty(t, c.Mutations())
}

func TestMissingCredentialsNameTheWayOut(t *testing.T) {
	newCloud(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	_, err := hasty("").Open(t.Context(), inRegion, resource.ReadAccess)
	requireCode(t, resource.Denied, err)
	assert.ErrorContains(t, err, "found no AWS credentials: set AWS_PROFILE")
}

func TestANamedProfileIsTheOnlySource(t *testing.T) {
	c := newCloud(t)
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", c.URL)
	role := c.AddRole(prod, "first", fakeaws.ReadWrite)
	useProfiles(t, "[profile trueup-1]\nrole_arn = "+role+"\ncredential_source = Environment\n"+
		"[profile trueup-2]\nregion = eu-west-1\n"+
		"[profile trueup-4]\ncredential_process = echo planted\n")
	assert.Equal(t, role, c.roleOfAList(hasty("trueup-1"), inRegion, resource.ReadAccess))

	c.ClearCalls()
	for profile, want := range map[string]string{"trueup-2": `profile "trueup-2"`, "trueup-3": `profile "trueup-3"`, "trueup-4": "credential_process"} {
		_, err := hasty(profile).Open(t.Context(), inRegion, resource.ReadAccess)
		requireCode(t, resource.Denied, err)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "planted")
	}
	assert.Empty(t, c.Calls())
}

func TestAWebIdentityGoesToTheConfiguredEndpoint(t *testing.T) {
	c := newCloud(t)
	token := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(token, []byte("dummy"), 0o600))
	useProfiles(t, "[profile trueup-1]\nrole_arn = "+c.AddRole(prod, "web", fakeaws.ReadOnly)+"\nweb_identity_token_file = "+token+"\n")
	// The stand-in knows no web identities, and its refusal shows that it was the one asked.
	_, err := hasty("trueup-1").Open(t.Context(), inRegion, resource.ReadAccess)
	requireCode(t, resource.Denied, err)
	assert.ErrorContains(t, err, "Could not find operation AssumeRoleWithWebIdentity")
}

func TestSchemasAreFetchedWithAProfilesRoleFromTheConfiguredEndpoint(t *testing.T) {
	c := newCloud(t)
	role := c.AddRole(prod, "schemas", fakeaws.ReadOnly)
	useProfiles(t, "[profile dev]\nrole_arn = "+role+"\nsource_profile = keys\n[profile keys]\n"+
		"aws_access_key_id = "+os.Getenv("AWS_ACCESS_KEY_ID")+"\naws_secret_access_key = "+os.Getenv("AWS_SECRET_ACCESS_KEY")+"\n")
	t.Setenv("AWS_PROFILE", "dev")
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_REGION", "AWS_DEFAULT_REGION"} {
		t.Setenv(name, "")
	}
	_, err := new(schema.CloudFormation).TypeNames(t.Context())
	require.NoError(t, err)
	assert.Equal(t, role, c.Calls("ListTypes")[0].Role)
}
