package aws

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
)

func TestAnUpdateKeepsWriteOnlyValues(t *testing.T) {
	c := newCloud(t)
	const hidden = `"Password":"p","Seed":"s","Disk":{"Key":"k"}}`
	made := c.mustCreate(network, `{"Size":1,`+hidden)
	assert.NotContains(t, made.Properties, "Tags")
	_, err := c.update(network, made, `{"Size":2,`+hidden)
	require.NoError(t, err)
	assert.Subset(t, c.Get(network.Type, made.NativeID), fakeaws.Properties{
		"Size": 2.0, "Password": "p", "Seed": "s", "Disk": fakeaws.Properties{"Key": "k"},
	})
}

func TestAnEmptyPatchIsNotSent(t *testing.T) {
	c := newCloud(t)
	made := c.mustCreate(queue, `{"Name":"q"}`)
	updated, err := c.update(queue, made, `{"Name":"q"}`)
	require.NoError(t, err)
	assert.Equal(t, made, updated)
	assert.Empty(t, c.Calls("UpdateResource"))
}

func TestFailedUpdates(t *testing.T) {
	for fault, want := range map[fakeaws.Fault]resource.Code{
		{Exception: "NotUpdatableException"}:         resource.NeedsReplacement,
		{Exception: "UnsupportedActionException"}:    resource.NeedsReplacement,
		{Exception: "ConcurrentOperationException"}:  resource.Transient,
		{ErrorCode: "NotUpdatable"}:                  resource.NeedsReplacement,
		{ErrorCode: "Throttling"}:                    resource.Transient,
		{ErrorCode: "Throttling", TakesEffect: true}: resource.Failed,
		{ErrorCode: "NotFound"}:                      resource.Failed,
	} {
		c := newCloud(t)
		made := c.mustCreate(queue, `{"Name":"q"}`)
		c.Inject(fault)
		_, err := c.update(queue, made, `{"Name":"q","Size":2}`)
		requireCode(t, want, err)
	}
}

func TestDelete(t *testing.T) {
	c := newCloud(t)
	id := c.mustCreate(network, `{}`).NativeID
	c.mustCreate(queue, `{"Name":"q","NetworkId":"`+id+`"}`)
	requireCode(t, resource.InUse, c.delete(network, id))

	c.Inject(fakeaws.Fault{ErrorCode: "NotFound"})
	requireCode(t, resource.Failed, c.delete(queue, "q"))
	require.NoError(t, c.delete(queue, "q"))
	require.NoError(t, c.delete(queue, "q"))
}

func TestResumeWaitsForARunningDelete(t *testing.T) {
	c := newCloud(t)
	c.mustCreate(queue, `{"Name":"q"}`)
	c.Inject(fakeaws.Fault{Operation: "DeleteResource", LoseAnswer: true, Times: fakeaws.Always})
	requireCode(t, "", c.delete(queue, "q"))
	require.Equal(t, 1, c.Count())

	_, err := c.client.Resume(t.Context(), &resource.ResumeRequest{Schema: queue, Action: model.Delete, NativeID: "q"})
	requireCode(t, resource.NotFound, err)
}

func TestAFailedReadIsNeverNotFound(t *testing.T) {
	c := newCloud(t)
	const noise = " (Service: Sqs, Status Code: 404, Request ID: 1a-2b) (SDK Attempt Count: 1)"
	for name, want := range map[string]resource.Code{
		"TypeNotFound": resource.Invalid, "AccessDenied": resource.Denied, "GeneralService": resource.Failed, "HandlerInternalFailure": "",
	} {
		c.ClearFaults()
		c.Inject(fakeaws.Fault{Exception: name + "Exception", Message: "It was not found." + noise, Times: fakeaws.Always})
		_, err := c.client.Read(t.Context(), &resource.ReadRequest{Schema: queue, NativeID: "q"})
		requireCode(t, want, err)
		assert.EqualError(t, err, "It was not found ("+name+")")
	}
}
