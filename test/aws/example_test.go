package aws

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

var exampleAccounts = map[string]string{"dev": "111111111111", "staging": "222222222222", "prod": "333333333333"}

func newExample(t *testing.T) *account {
	t.Helper()
	a := newAccount(t)
	require.NoError(t, os.CopyFS(a.Dir, os.DirFS("../../examples/aws")))
	for _, id := range exampleAccounts {
		a.cloud.AddRole(id, "trueup-read", fakeaws.ReadOnly)
		a.cloud.AddRole(id, "trueup-apply", fakeaws.ReadWrite)
	}
	a.MustRun("schema")
	return a
}

func (a *account) replace(file, old, replacement string) {
	a.t.Helper()
	require.Contains(a.t, a.Read(file), old)
	a.Write(file, strings.Replace(a.Read(file), old, replacement, 1))
}

func TestTheExampleServesThreeEnvironments(t *testing.T) {
	a := newExample(t)
	a.apply()
	passwords := map[string]bool{}
	for _, id := range exampleAccounts {
		place := a.cloud.In(id, fakeaws.Region)
		_, database := place.Only("AWS::RDS::DBInstance")
		_, url := place.Only("AWS::SecretsManager::Secret")
		password := database["MasterUserPassword"].(string)
		require.Contains(t, url["SecretString"], ":"+password+"@")
		require.NotContains(t, a.printed.String()+storedBytes(t, a.Path(".trueup")), password)
		passwords[password] = true
	}
	require.Len(t, passwords, 3)

	a.replace("dev.pkl", `env = "dev"`, `env = "dev"; appImage = "nginx:next"`)
	require.Equal(t, []string{"update Service/app", "replace TaskDefinition/app"}, a.apply().actions())
	require.Equal(t, []string{"Create TaskDefinition", "Update Service", "Delete TaskDefinition"}, a.mutations())

	a.replace("dev.pkl", `env = "dev"`, `env = "dev"; passwordRotation = "2"`)
	require.Equal(t, []string{"update DBInstance/main", "update Secret/database-url", "update Password/database"}, a.apply().actions())

	a.replace("dev.pkl", `env = "dev"`, `env = "dev"; awsRegion = "eu-west-1"`)
	require.Contains(t, a.run(1, "simulate").Stderr, "would now point at")
	require.Contains(t, a.run(1, "destroy", "--yes", "--stack", "prod").Stderr, "it is protected")
	a.run(0, "destroy", "--yes", "--stack", "staging")
	require.Zero(t, a.cloud.In(exampleAccounts["staging"], fakeaws.Region).Count())
}

func TestARuleAddedByHandIsDriftAndAManagedOneIsNot(t *testing.T) {
	a := newExample(t)
	for _, file := range []string{"staging.pkl", "prod.pkl"} {
		require.NoError(t, os.Remove(a.Path(file)))
	}
	a.apply()
	_, managed := a.cloud.Only("AWS::EC2::SecurityGroupIngress")
	a.cloud.Create("AWS::EC2::SecurityGroupIngress", fakeaws.Properties{
		"GroupId": managed["GroupId"], "IpProtocol": "tcp", "FromPort": 5432, "ToPort": 5432, "CidrIp": "0.0.0.0/0",
	})
	drift := a.json(3, "apply", "--yes").Drift
	require.Len(t, drift, 1)
	require.Equal(t, "dev/AWS::EC2::SecurityGroup/database SecurityGroupIngress", drift[0].Address+" "+drift[0].Path)
}
