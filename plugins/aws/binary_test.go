package aws

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

const handWritten = `amends "@formae/forma.pkl"
import "@formae/formae.pkl"

local class Config extends formae.TargetConfig { fixed plugin = "AWS"; region: String }
local class Tag { key: String; value: String }

@formae.ResourceHint { type = "AWS::Test::Network"; identifier = "NetworkId" }
local class Network extends formae.Resource {
  @formae.FieldHint { updateMethod = "EntitySet"; indexField = "Key" }
  tags: Listing<Tag>?
}

forma {
  new formae.Stack { label = "app" }
  new formae.Target { label = "dev"; config = new Config { region = "us-east-1" } }
  new Network { label = "main"; tags { %s } }
}
`

func TestAHandWrittenSchemaConvergesWithAndWithoutTags(t *testing.T) {
	server, project := fakeaws.Start(t, fakeaws.Config{Types: testTypes, SystemTags: true}), rig.NewProject(t)
	project.Env = server.Env()
	for _, tags := range []string{"", `new { key = "team"; value = "a" }`, ""} {
		project.Write("app.pkl", fmt.Sprintf(handWritten, tags))
		project.MustRun("apply", "--yes")
		project.MustRun("simulate", "--detailed-exitcode")
	}
	assert.Len(t, server.Mutations(), 3)
}

func TestAServiceWithSeveralRepositoriesLendsNoneItsCredentials(t *testing.T) {
	server, github := fakeaws.Start(t, fakeaws.Config{Types: testTypes}), fakegithub.Start(t)
	readme := fakegithub.Files{"README.md": ""}
	repo := github.CreateRepository("acme/infra", readme)
	service := rig.NewService(t, github, repo, github.CreateRepository("acme/other", readme))
	service.Env = server.Env()
	service.Start()

	writer := repo.AddUser("writer", fakegithub.Write)
	writer.Commit("change", "Change", fakegithub.Files{"app.pkl": fmt.Sprintf(handWritten, "")})
	pull := writer.OpenPull("change", "Change")
	service.WaitForCheck(repo, "change")
	writer.Merge(pull, fakegithub.Squash)
	service.WaitForComment(repo, pull, fmt.Sprint("trueup-", repo.ID))
	assert.Empty(t, server.Calls())
}
