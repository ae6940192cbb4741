package fakeaws_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

func TestCreateRefusesWhatBreaksTheSchema(t *testing.T) {
	w := start(t, fakeaws.Config{})
	for state, cause := range map[string]string{
		`{}`:                             "required key [Size]",
		`[]`:                             "not a JSON object",
		`{"Size":"1"}`:                   "expected type",
		`{"Size":1.5}`:                   "expected type",
		`{"Size":0}`:                     "minimum value",
		`{"Size":1,"Tier":null}`:         "found: null",
		`{"Size":1,"Tier":"tin"}`:        "enum",
		`{"Size":1,"Disk":{"zone":"a"}}`: "extraneous key [zone]",
		`{"Size":1,"Arn":"a"}`:           "read-only",
		`{"Size":1,"QueueName":"A"}`:     "pattern",
		`{"Size":1,"Peers":["a","a"]}`:   "not unique",
		`{"Size":1,"QueueName":"abcdefghijklmnopqrstu"}`: "maximum length",
	} {
		_, err := w.submit(queue, state, nil)
		assert.Equal(t, "ValidationException", w.code(err), state)
		assert.ErrorContains(t, err, cause)
	}
	assert.Equal(t, "InvalidRequest", w.create(queue, `{"Size":1,"Tags":[{"Key":"aws:x"}]}`))
	assert.Equal(t, "TypeNotFoundException", w.create("test::mail::queue", `{}`))
	assert.Zero(t, w.Count())

	lenient := start(t, fakeaws.Config{IgnorePatterns: true})
	assert.Equal(t, "SUCCESS", lenient.create(queue, `{"Size":1,"QueueName":"A"}`))
	assert.Equal(t, "AlreadyExists", lenient.create(queue, `{"Size":1,"QueueName":"A"}`))
}

func TestReadDiffersFromWhatWasSent(t *testing.T) {
	w := start(t, fakeaws.Config{SystemTags: true})
	require.Equal(t, "SUCCESS", w.create(queue,
		`{"Size":1,"Password":"p","Policy":"{\"Action\":[\"x\"]}","Peers":["a","b","c"],"Steps":["a","b","a"]}`))
	id, stored := w.Only(queue)
	assert.Equal(t, "p", stored["Password"])

	orders := map[string]bool{}
	for range 10 {
		model, _ := w.read(queue, id)
		orders[fmt.Sprint(model["Peers"])] = true
		delete(model, "Peers")
		assert.Equal(t, fakeaws.Properties{
			"QueueName": id, "Size": 1.0, "Tier": "basic",
			"Arn":    "arn:aws:mail:us-east-1:111111111111:queue/" + id,
			"Policy": fakeaws.Properties{"Action": "x"},
			"Steps":  []any{"a", "b", "a"},
			"Tags":   []any{fakeaws.Properties{"Key": fakeaws.SystemTag, "Value": "system"}},
		}, model)
	}
	assert.Greater(t, len(orders), 1)
}

func TestUpdate(t *testing.T) {
	w := start(t, fakeaws.Config{SystemTags: true})
	id := w.Create(queue, fakeaws.Properties{"Size": 1, "Password": "p", "Seed": "s", "Disk": fakeaws.Properties{"Zone": "a"}})
	for _, step := range [][2]string{
		{`"op":"replace","path":"/QueueName","value":"b"`, "NotUpdatableException"},
		{`"op":"add","path":"/Seed","value":"s"`, "NotUpdatableException"},
		{`"op":"replace","path":"/Disk/Zone","value":"a"`, "NotUpdatableException"},
		{`"op":"replace","path":"/Disk","value":{"Zone":"b"}`, "NotUpdatableException"},
		{`"op":"remove","path":"/Disk"`, "NotUpdatableException"},
		{`"op":"remove","path":"/Arn"`, "ValidationException"},
		{`"op":"remove","path":"/Size"`, "ValidationException"},
		{`"op":"replace","path":"/Password","value":"q"`, "ValidationException"},
		{`"op":"add","path":"/Tags","value":[{"Key":"aws:x"}]`, "InvalidRequest"},
		{`"op":"add","path":"/Password","value":"q"`, "SUCCESS"},
	} {
		assert.Equal(t, step[1], w.update(queue, id, "[{"+step[0]+"}]"), step[0])
	}
	assert.Equal(t, "q", w.Get(queue, id)["Password"])

	require.Equal(t, "SUCCESS", w.update(queue, id, `[{"op":"add","path":"/Disk/Gigabytes","value":5}]`))
	stored := w.Get(queue, id)
	assert.Equal(t, fakeaws.Properties{"Zone": "a", "Gigabytes": 5.0}, stored["Disk"])
	assert.Equal(t, "s", stored["Seed"])
	assert.NotContains(t, stored, "Password")
	assert.NotContains(t, stored, "Tags")

	assert.Equal(t, "ResourceNotFoundException", w.update(queue, "other", `[]`))
	assert.Equal(t, "UnsupportedActionException", w.update(grant, "a|b", `[]`))
}

func TestDeleteRefusesWhatIsInUse(t *testing.T) {
	w := start(t, fakeaws.Config{})
	used := w.newQueue("used")
	byName := w.Create(grant, fakeaws.Properties{"QueueName": used})
	byARN := w.Create(queue, fakeaws.Properties{"Size": 1, "Peers": []any{w.Get(queue, used)["Arn"]}})
	assert.Regexp(t, `^used\|grant-`, byName)

	assert.Equal(t, "InvalidRequest", w.delete(queue, used))
	assert.Equal(t, "SUCCESS", w.delete(grant, byName))
	assert.Equal(t, "InvalidRequest", w.delete(queue, used))
	w.Edit(queue, byARN, func(p fakeaws.Properties) { p["Peers"] = []string{used} })
	assert.Equal(t, "SUCCESS", w.delete(queue, `{"QueueName":"used"}`))
	assert.Equal(t, "NotFound", w.delete(queue, used))
	w.Delete(queue, byARN)
	assert.Zero(t, w.Count())
}

func TestListPagesAndNeedsParentKeys(t *testing.T) {
	w := start(t, fakeaws.Config{PageSize: 2})
	for _, parent := range []string{"a", "a", "b", "a"} {
		w.Create(grant, fakeaws.Properties{"QueueName": parent})
	}
	in := &cloudcontrol.ListResourcesInput{TypeName: new(grant)}
	_, err := w.client.ListResources(t.Context(), in)
	assert.Equal(t, "InvalidRequestException", w.code(err))

	in.ResourceModel = new(`{"QueueName":"a"}`)
	var sizes []int
	for pages := cloudcontrol.NewListResourcesPaginator(w.client, in); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		require.NoError(t, err)
		sizes = append(sizes, len(page.ResourceDescriptions))
	}
	assert.Equal(t, []int{2, 0, 1}, sizes)
}

func TestChildrenShowOnTheirParents(t *testing.T) {
	const group, rule, role = "AWS::EC2::SecurityGroup", "AWS::EC2::SecurityGroupIngress", "AWS::IAM::Role"
	w := start(t, fakeaws.Config{Types: fakeaws.RealSchemas(t)})
	id := w.Create(group, fakeaws.Properties{"GroupDescription": "web"})
	w.Create(rule, fakeaws.Properties{"GroupId": w.Get(group, id)["GroupId"], "IpProtocol": "tcp"})
	require.Equal(t, "SUCCESS", w.update(group, id, `[{"op":"add","path":"/Tags","value":[]}]`))
	model, _ := w.read(group, id)
	assert.Equal(t, []any{fakeaws.Properties{"IpProtocol": "tcp"}}, model["SecurityGroupIngress"])
	require.Equal(t, "SUCCESS", w.update(group, id, `[{"op":"remove","path":"/SecurityGroupIngress"}]`))
	assert.Empty(t, w.IDs(rule))

	id = w.Create(role, fakeaws.Properties{"AssumeRolePolicyDocument": "{}"})
	w.Create("AWS::IAM::RolePolicy", fakeaws.Properties{"RoleName": id, "PolicyName": "logs"})
	model, _ = w.read(role, id)
	assert.Equal(t, []any{fakeaws.Properties{"PolicyName": "logs"}}, model["Policies"])
}
