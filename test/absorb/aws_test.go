package absorb

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/source"
	"github.com/trueup-iac/trueup/plugins/aws"
	"github.com/trueup-iac/trueup/plugins/aws/schema"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
)

const devAccount = "111111111111"

func TestRandomDriftInTheAWSExampleIsAbsorbed(t *testing.T) {
	types := fakeaws.RealSchemas(t)
	runTrials(t, map[string]func(*testing.T) *trial{
		"alone":  func(t *testing.T) *trial { return driftInAWS(t, types, "") },
		"shared": func(t *testing.T) *trial { return driftInAWS(t, types, `import "environment.pkl"`) },
	})
}

// driftInAWS runs the example's dev environment, beside another module.
func driftInAWS(t *testing.T, types *fakeaws.Catalog, other string) *trial {
	cloud := fakeaws.Start(t, fakeaws.Config{Types: types, SystemTags: true})
	cloud.Setenv()
	cloud.AddRole(devAccount, "trueup-read", fakeaws.ReadOnly)
	cloud.AddRole(devAccount, "trueup-apply", fakeaws.ReadWrite)
	files := generatedExample(t)
	tr := newTrial(newProject(t, map[string]string{
		"main.pkl": files["dev.pkl"], "environment.pkl": files["environment.pkl"], "other.pkl": other,
	}).withSchemas(files), aws.New(""), *seed+uint64(len(other)))
	place, taggable := cloud.In(devAccount, fakeaws.Region), map[string]bool{}
	for _, declared := range tr.declare().Resources {
		taggable[declared.Address.Type] = declared.Schema.Fields["Tags"] != nil
	}
	for range (*rounds + 2) / 3 {
		for _, record := range tr.someRecords(12) {
			switch kind := record.Address.Type; {
			case types.Type(kind) == nil:
			case kind == "AWS::ECS::Service" && tr.random.IntN(4) == 0:
				place.Delete(kind, record.NativeID)
			default:
				place.Edit(kind, record.NativeID, func(p fakeaws.Properties) { tr.disturbAWS(kind, p, taggable[kind]) })
			}
		}
		tr.absorbAll()
	}
	return tr
}

func generatedExample(t *testing.T) map[string]string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../examples/aws")))
	root, err := os.OpenRoot(folder)
	require.NoError(t, err)
	defer root.Close()
	_, err = source.Generator{
		Describers: []resource.Describer{schema.NewDescriber(&schema.CloudFormation{})},
		BuiltIn:    map[string]fs.FS{"formae": forma.BasePackage()},
	}.Generate(t.Context(), root, nil)
	require.NoError(t, err)
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := root.ReadFile(name)
		files[name] = string(data)
		return err
	}))
	return files
}

func (p *project) withSchemas(files map[string]string) *project {
	for name, text := range files {
		if strings.HasPrefix(name, "schemas/") {
			p.write(name, text)
		}
	}
	return p
}

func (tr *trial) disturbAWS(kind string, p fakeaws.Properties, tagged bool) {
	if tagged && tr.random.IntN(2) == 0 {
		present, _ := p["Tags"].([]any)
		p["Tags"] = append(present[:tr.random.IntN(len(present)+1)], map[string]any{"Key": fmt.Sprint("k", tr.random.IntN(1e6)), "Value": pick(tr, "a", "b c")})
		return
	}
	switch kind {
	case "AWS::EC2::VPC":
		p["EnableDnsHostnames"] = p["EnableDnsHostnames"] != true
	case "AWS::EC2::Subnet":
		p["MapPublicIpOnLaunch"] = p["MapPublicIpOnLaunch"] != true
	case "AWS::ECS::Service":
		p["DesiredCount"] = float64(2 + tr.random.IntN(9))
		p["NetworkConfiguration"].(map[string]any)["AwsvpcConfiguration"].(map[string]any)["AssignPublicIp"] = pick(tr, "ENABLED", "DISABLED")
	case "AWS::RDS::DBInstance":
		p["DBInstanceClass"] = pick(tr, "db.m6g.large", "db.r6g.large")
	case "AWS::IAM::Role", "AWS::EC2::SecurityGroupIngress", "AWS::SecretsManager::Secret":
		p["Description"] = pick(tr, "by hand", "for the incident")
	case "AWS::IAM::RolePolicy":
		statement := p["PolicyDocument"].(map[string]any)["Statement"].([]any)[0].(map[string]any)
		statement["Action"] = []any{"secretsmanager:GetSecretValue", pick(tr, "kms:Decrypt", "secretsmanager:DescribeSecret")}
	}
}
