package aws

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
)

const allHandlers = `"create": {}, "read": {}, "update": {}, "delete": {}`

// A network gets its id from AWS, a queue from its name, and a route from two of its properties.
var testTypes = fakeaws.Schemas(`{
	"typeName": "AWS::Test::Network",
	"properties": {
		"NetworkId": {"type": "string"}, "Size": {"type": "integer"}, "Password": {"type": "string"}, "Seed": {"type": "string"},
		"Disk": {"type": "object", "properties": {"Zone": {"type": "string"}, "Size": {"type": "integer"}, "Key": {"type": "string"}}},
		"Tags": {"type": "array", "insertionOrder": false, "items": {"type": "object", "properties": {"Key": {"type": "string"}, "Value": {"type": "string"}}}}
	},
	"primaryIdentifier": ["/properties/NetworkId"], "readOnlyProperties": ["/properties/NetworkId"],
	"writeOnlyProperties": ["/properties/Password", "/properties/Seed", "/properties/Disk/Key"],
	"createOnlyProperties": ["/properties/Seed", "/properties/Disk/Zone"],
	"handlers": {`+allHandlers+`, "list": {}}
}`, `{
	"typeName": "AWS::Test::Queue",
	"properties": {"Name": {"type": "string"}, "Size": {"type": "integer"}, "NetworkId": {"type": "string"}},
	"primaryIdentifier": ["/properties/Name"], "createOnlyProperties": ["/properties/Name"],
	"handlers": {`+allHandlers+`, "list": {}}
}`, `{
	"typeName": "AWS::Test::Route",
	"properties": {"Table": {"type": "string"}, "To": {"type": "string"}},
	"primaryIdentifier": ["/properties/Table", "/properties/To"], "createOnlyProperties": ["/properties/Table", "/properties/To"],
	"handlers": {"create": {}, "read": {}, "delete": {}, "list": {"handlerSchema": {"required": ["Table"]}}}
}`)

var (
	network = &model.Schema{
		Type: "AWS::Test::Network", Identifier: []string{"NetworkId"}, Discoverable: true,
		Fields: model.Shape{
			"NetworkId": {ReadOnly: true}, "Password": {WriteOnly: true}, "Seed": {WriteOnly: true, CreateOnly: true}, "Disk": {Shape: "Disk"},
		},
		Shapes: map[string]model.Shape{"Disk": {"Zone": {CreateOnly: true}, "Key": {WriteOnly: true}}},
	}
	queue = &model.Schema{Type: "AWS::Test::Queue", Identifier: []string{"Name"}, Discoverable: true, Fields: model.Shape{"Name": {CreateOnly: true}}}
	route = &model.Schema{Type: "AWS::Test::Route", Identifier: []string{"Table", "To"}, Discoverable: true}

	inRegion = model.Object{"region": model.String(fakeaws.Region)}
)

const pageSize = 2

// cloud is the stand-in, with a client of it.
type cloud struct {
	*fakeaws.Server
	t      *testing.T
	client *client
}

func hasty(profile string) *Plugin {
	return &Plugin{profile: profile, timing: timing{answer: time.Minute, firstPause: time.Millisecond, longestPause: 4 * time.Millisecond}}
}

func newCloud(t *testing.T) *cloud {
	server := fakeaws.Start(t, fakeaws.Config{Types: testTypes, PageSize: pageSize, SystemTags: true})
	server.Setenv()
	server.SetPolls(2)
	opened, err := hasty("").Open(t.Context(), inRegion, resource.WriteAccess)
	require.NoError(t, err)
	return &cloud{Server: server, t: t, client: opened.(*client)}
}

func (c *cloud) creation(schema *model.Schema, properties string) *resource.CreateRequest {
	return &resource.CreateRequest{Schema: schema, Properties: object(c.t, properties), Token: rand.Text()}
}

func (c *cloud) create(schema *model.Schema, properties string) (*resource.Result, error) {
	return c.client.Create(c.t.Context(), c.creation(schema, properties))
}

func (c *cloud) mustCreate(schema *model.Schema, properties string) *resource.Result {
	c.t.Helper()
	result, err := c.create(schema, properties)
	require.NoError(c.t, err)
	return result
}

func (c *cloud) update(schema *model.Schema, prior *resource.Result, desired string) (*resource.Result, error) {
	return c.client.Update(c.t.Context(), &resource.UpdateRequest{
		Schema: schema, NativeID: prior.NativeID, Prior: prior.Properties, Desired: object(c.t, desired), Token: rand.Text(),
	})
}

func (c *cloud) delete(schema *model.Schema, id string) error {
	return c.client.Delete(c.t.Context(), &resource.DeleteRequest{Schema: schema, NativeID: id, Token: rand.Text()})
}

func (c *cloud) resume(create *resource.CreateRequest, age time.Duration) (*resource.Result, error) {
	return c.client.Resume(c.t.Context(), &resource.ResumeRequest{
		Schema: create.Schema, Action: model.Create, Properties: create.Properties, Token: create.Token, Started: time.Now().Add(-age),
	})
}

func requireCode(t *testing.T, want resource.Code, err error) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, want, resource.CodeOf(err), "%v", err)
}
