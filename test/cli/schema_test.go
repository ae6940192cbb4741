package cli

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/rig"
)

const networkForma = `amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@aws/aws.pkl"
import "@aws/ec2/vpc.pkl"
import "@aws/ec2/subnet.pkl"
// import "@aws/ec2/unused.pkl"

local main = new vpc.VPC { label = "main"; cidrBlock = "10.0.0.0/16" }

forma {
  new formae.Stack { label = "network" }
  new formae.Target { label = "prod"; config = new aws.Config { region = "us-east-1" } }
  main
  new subnet.Subnet { label = "web"; vpcId = main.res.vpcId; cidrBlock = "10.0.1.0/24" }
}
`

// newSchemaProject returns an empty project whose AWS is a stand-in with a few small types.
func newSchemaProject(t *testing.T) project {
	p := newProject(t)
	manageable := func(name, id string) string {
		return fmt.Sprintf(`{"typeName": %q, "additionalProperties": false,
			"properties": {"VpcId": {"type": "string"}, "SubnetId": {"type": "string"}, "CidrBlock": {"type": "string"}},
			"primaryIdentifier": ["/properties/%s"], "readOnlyProperties": ["/properties/%[2]s"],
			"handlers": {"create": {}, "read": {}, "delete": {}, "list": {}}}`, name, id)
	}
	p.Env = fakeaws.Start(t, fakeaws.Config{Types: fakeaws.Schemas(
		manageable("AWS::EC2::VPC", "VpcId"), manageable("AWS::EC2::Subnet", "SubnetId"), manageable("AWS::Lambda::Function", "VpcId"),
		`{"typeName": "AWS::IAM::Policy", "properties": {"Id": {"type": "string"}}, "primaryIdentifier": ["/properties/Id"]}`,
	)}).Env()
	return p
}

// stockPkl runs pkl as a person or an editor would.
func (p project) stockPkl(args ...string) string {
	p.t.Helper()
	program, err := rig.Pkl()
	require.NoError(p.t, err)
	command := exec.CommandContext(p.t.Context(), program, args...)
	command.Dir = p.Dir
	output, err := command.CombinedOutput()
	require.NoError(p.t, err, "%s", output)
	return string(output)
}

func TestSchemaStartsAProjectThatPklAndTrueupEvaluate(t *testing.T) {
	p := newSchemaProject(t)
	p.Env = append(p.Env, "AWS_REGION=")
	require.Contains(t, p.MustRun("schema", "AWS::EC2::VPC").Stdout, `import "@aws/ec2/vpc.pkl"`)

	p.Write("main.pkl", networkForma)
	require.Contains(t, p.Run("simulate").Stderr, "Run `trueup schema`")
	require.Contains(t, p.MustRun("schema").Stdout, "Wrote schemas/aws/ec2/subnet.pkl")
	require.Contains(t, p.stockPkl("eval", "main.pkl"), `cidrBlock = "10.0.1.0/24"`)

	before := p.tree()
	require.Contains(t, p.MustRun("schema", " aws::ec2::vpc", "AWS::EC2::SUBNET").Stdout, "nothing to write")
	require.Equal(t, before, p.tree())
	require.ElementsMatch(t, []string{"create network/main", "create network/web"}, p.apply().actions())
}

func TestSchemaWritesNothingWhenATypeIsRefused(t *testing.T) {
	p := newSchemaProject(t)
	before := p.tree()
	result := p.Run("schema", "AWS::EC2::VPC", "AWS::IAM::Policy", "AWS::EC2::Subnets", "AWS::Net::VPC", "../vpc")
	require.Equal(t, 1, result.Status)
	for _, want := range []string{
		"use AWS::IAM::RolePolicy", "did you mean AWS::EC2::Subnet?", "did you mean AWS::EC2::VPC?", "write a type like AWS::Service::Name",
	} {
		require.Contains(t, result.Stderr, want)
	}
	require.Equal(t, before, p.tree())

	p.Write("lib/code.pkl", `import "@aws/lambda/function.pkl" as fn`)
	stderr := p.Run("schema").Stderr
	require.Contains(t, stderr, "lib/code.pkl")
	require.Contains(t, stderr, "did you mean @aws/lambda/lambdafunction.pkl?")
}

func TestSchemaKeepsWhatPeopleWrote(t *testing.T) {
	p := newSchemaProject(t)
	const own, vpc, subnet = "amends \"pkl:Project\"\n", "schemas/aws/ec2/vpc.pkl", "schemas/aws/ec2/subnet.pkl"
	p.Write("PklProject", own)
	_, advice, _ := strings.Cut(p.MustRun("schema", "AWS::EC2::VPC", "AWS::EC2::Subnet").Stdout, "`pkl project resolve`:")
	require.Equal(t, own, p.Read("PklProject"))
	require.False(t, p.Exists("PklProject.deps.json"))

	p.Write("PklProject", own+advice)
	p.Write("main.pkl", networkForma)
	p.stockPkl("project", "resolve")
	p.stockPkl("eval", "main.pkl")

	edited := p.Read(vpc) + "// Ours.\n"
	p.Write(vpc, edited)
	p.Write(subnet, strings.ReplaceAll(p.Read(subnet), "\n", "\r\n"))
	warnings := p.json("schema", "AWS::EC2::VPC", "AWS::EC2::Subnet").Warnings
	require.Len(t, warnings, 1)
	require.Contains(t, warnings[0].Message, vpc)
	require.Equal(t, edited, p.Read(vpc))
}

func TestSchemaServesHandWrittenSchemasWithoutAWS(t *testing.T) {
	p := newProject(t)
	p.Write("schemas/ours/queue.pkl", `import "@formae/formae.pkl"
import "@aws/aws.pkl"

@aws.ResourceHint { type = "AWS::SQS::Queue"; identifier = "QueueUrl" }
open class Queue extends formae.Resource {
  @aws.FieldHint { createOnly = true }
  queueName: String
}
`)
	p.Write("main.pkl", `amends "@formae/forma.pkl"
import "@ours/queue.pkl"
forma { new queue.Queue { label = "jobs"; queueName = "work" } }
`)
	p.MustRun("schema")
	require.Contains(t, p.stockPkl("eval", "main.pkl"), `queueName = "work"`)
}
