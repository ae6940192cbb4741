package aws

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

// test/engine has each pitfall on hints written by hand. These show that generated hints and the plugin agree.

func TestAFormaBecomesAVPC(t *testing.T) {
	a := newAccount(t)
	a.declare("ec2/vpc ec2/subnet", `
		local main = new vpc.VPC { label = "main"; cidrBlock = "10.0.0.0/16"; tags { for (n in IntSeq(1, 6)) { new { key = "k\(n)"; value = "v" } } } }
		main
		new subnet.Subnet { label = "web"; vpcId = main.res.vpcId; cidrBlock = "10.0.1.0/24" }`)
	a.apply()
	id, _ := a.cloud.Only("AWS::EC2::VPC")
	_, web := a.cloud.Only("AWS::EC2::Subnet")
	require.Equal(t, id, web["VpcId"])

	a.run(0, "destroy", "--yes", "--stack", "app")
	require.Zero(t, a.cloud.Count())
}

func TestAPolicyWrittenAsTextIsNoChangeAsAnObject(t *testing.T) {
	a := newAccount(t)
	a.declare("iam/role", `new role.Role { label = "it"
		assumeRolePolicyDocument = #"{"Statement":[{"Effect":"Allow","Action":["sts:AssumeRole"],"Principal":{"AWS":"111111111111"}}]}"# }`)
	a.apply()
	id, _ := a.cloud.Only("AWS::IAM::Role")
	a.cloud.Edit("AWS::IAM::Role", id, func(role fakeaws.Properties) {
		role["AssumeRolePolicyDocument"] = fakeaws.Properties{"Statement": fakeaws.Properties{
			"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": fakeaws.Properties{"AWS": "arn:aws:iam::111111111111:root"},
		}}
	})
	a.run(0, "simulate", "--detailed-exitcode")
}

func TestAFunctionsCodeIsSentAgainWithItsHandler(t *testing.T) {
	a := newAccount(t)
	function := func(handler string) {
		a.declare("lambda/lambdafunction", `new lambdafunction.Function { label = "it"; role = "arn:aws:iam::111111111111:role/app"
			handler = "`+handler+`"; code { zipFile = "print(1)" } }`)
	}
	function("index.one")
	a.apply()
	function("index.two")
	require.Equal(t, []string{"Code.ZipFile"}, a.apply().Changes[0].Resent)
	_, live := a.cloud.Only("AWS::Lambda::Function")
	require.Equal(t, "index.two", live["Handler"])
	require.Equal(t, fakeaws.Properties{"ZipFile": "print(1)"}, live["Code"])
}

func TestAnInstanceLetsGoOfAGroupBeforeItIsDeleted(t *testing.T) {
	a := newAccount(t)
	a.declare("ec2/instance ec2/securitygroup", `local group = new securitygroup.SecurityGroup { label = "old"; groupDescription = "old" }
		group; new instance.Instance { label = "it"; imageId = "ami-1"; securityGroupIds { group.res.groupId } }`)
	a.apply()
	a.declare("ec2/instance", `new instance.Instance { label = "it"; imageId = "ami-1"; securityGroupIds {} }`)
	a.apply()
	require.Equal(t, []string{"Update Instance", "Delete SecurityGroup"}, a.mutations())
}

func TestACreateThatFailsLateIsRecordedAndRepaired(t *testing.T) {
	a := newAccount(t)
	a.declare("ec2/vpc", `new vpc.VPC { label = "main"; cidrBlock = "10.0.0.0/16" }`)
	a.cloud.Inject(fakeaws.Fault{Operation: "CreateResource", ErrorCode: "NotStabilized", Message: "it never became available", TakesEffect: true})
	failed := a.run(1, "apply", "--yes")
	require.Contains(t, failed.Stdout+failed.Stderr, "it never became available")
	a.apply()
	require.Equal(t, 1, a.cloud.Count())
}

func TestAnAliasRenamesWithNoCall(t *testing.T) {
	a := newAccount(t)
	a.declare("ec2/vpc", `new vpc.VPC { label = "old"; cidrBlock = "10.0.0.0/16" }`)
	a.apply()
	a.declare("ec2/vpc", `new vpc.VPC { label = "new"; cidrBlock = "10.0.0.0/16" }`)
	require.Contains(t, a.run(0, "simulate").Stdout, `alias = "old"`)
	a.declare("ec2/vpc", `new vpc.VPC { label = "new"; alias = "old"; cidrBlock = "10.0.0.0/16" }`)
	require.Equal(t, []string{"rename VPC/new"}, a.apply().actions())
	require.Empty(t, a.mutations())
}
