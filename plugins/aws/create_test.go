package aws

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
)

func TestFailedCreates(t *testing.T) {
	const tooNew = "The role defined for the function cannot be assumed by Lambda."
	for name, test := range map[string]struct {
		fault         fakeaws.Fault
		want, resumed resource.Code
	}{
		"throttled later":         {fakeaws.Fault{ErrorCode: "Throttling"}, resource.Transient, resource.NotFound},
		"throttled halfway":       {fakeaws.Fault{ErrorCode: "Throttling", TakesEffect: true}, resource.Failed, resource.Failed},
		"denied halfway":          {fakeaws.Fault{ErrorCode: "AccessDenied", TakesEffect: true}, resource.Failed, resource.Failed},
		"not stabilized":          {fakeaws.Fault{ErrorCode: "NotStabilized", TakesEffect: true}, resource.Failed, resource.Failed},
		"a role is too new":       {fakeaws.Fault{ErrorCode: "InvalidRequest", Message: tooNew}, resource.Transient, resource.NotFound},
		"denied later":            {fakeaws.Fault{ErrorCode: "AccessDenied"}, resource.Denied, resource.NotFound},
		"denied at once":          {fakeaws.Fault{Exception: "AccessDeniedException"}, resource.Denied, resource.Denied},
		"invalid":                 {fakeaws.Fault{Exception: "ValidationException"}, resource.Invalid, resource.NotFound},
		"a fault in AWS":          {fakeaws.Fault{Exception: "ServiceInternalErrorException"}, "", ""},
		"the token is in dispute": {fakeaws.Fault{Exception: "ClientTokenConflictException"}, resource.Failed, resource.OutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			c.SetMissedReads(2)
			test.fault.Operation, test.fault.Times = "CreateResource", fakeaws.Always
			c.Inject(test.fault)
			request := c.creation(network, `{}`)
			result, err := c.client.Create(t.Context(), request)
			requireCode(t, test.want, err)
			assert.Equal(t, test.fault.TakesEffect, result != nil)

			resumed, err := c.resume(request, 0)
			requireCode(t, test.resumed, err)
			assert.Equal(t, result, resumed)
			if result != nil {
				assert.Equal(t, []string{result.NativeID}, c.IDs(network.Type))
			}
		})
	}
}

func TestACreateWithADuplicatePartIsNotForgotten(t *testing.T) {
	c := newCloud(t)
	c.Inject(fakeaws.Fault{ErrorCode: "InvalidRequest", Message: "the specified rule already exists", TakesEffect: true})
	request := c.creation(network, `{}`)
	_, err := c.client.Create(t.Context(), request)
	requireCode(t, resource.OutcomeUnknown, err)
	require.ErrorContains(t, err, c.IDs(network.Type)[0])
	_, err = c.resume(request, 0)
	requireCode(t, resource.OutcomeUnknown, err)
}

func TestAFailedCreateClaimsOnlyANameThatWasFree(t *testing.T) {
	c := newCloud(t)
	c.Inject(fakeaws.Fault{ErrorCode: "InvalidRequest", TakesEffect: true})
	request := c.creation(queue, `{"Name":"free"}`)
	result, err := c.client.Create(t.Context(), request)
	requireCode(t, resource.Failed, err)
	assert.Equal(t, "free", result.NativeID)
	_, err = c.resume(request, 0)
	requireCode(t, resource.OutcomeUnknown, err)

	// The name is there when the client looks, and the failed request echoes it.
	c.Create(queue.Type, fakeaws.Properties{"Name": "taken"})
	c.Watch(func(call fakeaws.Call) {
		if call.Operation == "GetResource" {
			c.Delete(queue.Type, "taken")
		}
	})
	c.Inject(fakeaws.Fault{ErrorCode: "InvalidRequest", TakesEffect: true})
	result, err = c.create(queue, `{"Name":"taken"}`)
	requireCode(t, resource.Invalid, err)
	assert.Nil(t, result)
}

func TestCreateOutlastsLostAnswersFailedPollsAndMissedReads(t *testing.T) {
	c := newCloud(t)
	c.SetMissedReads(3)
	c.Inject(fakeaws.Fault{Operation: "CreateResource", LoseAnswer: true})
	c.Inject(fakeaws.Fault{Operation: "GetResourceRequestStatus", Exception: "RequestTokenNotFoundException", Times: 2})
	assert.Equal(t, []string{c.mustCreate(network, `{}`).NativeID}, c.IDs(network.Type))
}

func TestAnOpenOutcomeHasNoCodeAndIsResumed(t *testing.T) {
	denied := func(operation string) fakeaws.Fault {
		return fakeaws.Fault{Operation: operation, Exception: "AccessDeniedException", Times: fakeaws.Always}
	}
	for name, faults := range map[string][]fakeaws.Fault{
		"every answer is lost":          {{LoseAnswer: true, Times: fakeaws.Always}},
		"refused after a lost answer":   {{LoseAnswer: true}, denied("CreateResource")},
		"polls are refused":             {denied("GetResourceRequestStatus")},
		"the read after it is refused":  {denied("GetResource")},
		"the context ends during polls": nil,
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c.Watch(func(call fakeaws.Call) {
				if faults == nil && call.Operation == "GetResourceRequestStatus" {
					cancel()
				}
			})
			for _, fault := range faults {
				c.Inject(fault)
			}
			request := c.creation(network, `{"Size":1,"Password":"p"}`)
			_, err := c.client.Create(ctx, request)
			requireCode(t, "", err)

			c.ClearFaults()
			result, err := c.resume(request, 35*time.Hour)
			require.NoError(t, err)
			assert.Equal(t, []string{result.NativeID}, c.IDs(network.Type))
		})
	}
}

func TestWhatCannotBeSentMakesNoCall(t *testing.T) {
	c := newCloud(t)
	_, err := c.resume(c.creation(network, `{}`), 36*time.Hour)
	requireCode(t, resource.OutcomeUnknown, err)

	huge := `{"Password":"` + strings.Repeat("x", documentLimit) + `"}`
	_, err = c.create(network, huge)
	requireCode(t, resource.Invalid, err)
	_, err = c.update(network, &resource.Result{NativeID: "n"}, huge)
	assert.ErrorContains(t, err, "at most 262144")
	assert.Empty(t, c.Calls())
}

func TestBothKindsOfThrottlingSlowTheTarget(t *testing.T) {
	for _, fault := range []fakeaws.Fault{
		{Operation: "CreateResource", Exception: "ThrottlingException"},
		{Operation: "GetResourceRequestStatus", Exception: "ThrottlingException"},
		{ErrorCode: "Throttling"},
	} {
		c := newCloud(t)
		c.Inject(fault)
		_, err := c.create(network, `{}`)
		assert.Equal(t, fault.Exception != "", err == nil, "%v", err)
		assert.Less(t, float64(c.client.pace.Limit()), 0.6*firstRate)
	}
}
