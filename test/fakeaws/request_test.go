package fakeaws_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

const named = `{"QueueName":"a","Size":1}`

func TestRequestsTakeTime(t *testing.T) {
	w := start(t, fakeaws.Config{})
	w.SetPolls(3)
	w.SetMissedReads(1)
	out, err := w.submit(queue, named, nil)
	require.NoError(t, err)
	assert.Equal(t, types.OperationStatusInProgress, w.poll(out.ProgressEvent).OperationStatus)
	assert.Equal(t, "ConcurrentOperationException", w.delete(queue, "a"))

	for status, count := range map[types.OperationStatus]int{"IN_PROGRESS": 1, "SUCCESS": 0} {
		listed, err := w.client.ListResourceRequests(t.Context(), &cloudcontrol.ListResourceRequestsInput{
			ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{OperationStatuses: []types.OperationStatus{status}},
		})
		require.NoError(t, err)
		assert.Len(t, listed.ResourceRequestStatusSummaries, count)
	}
	assert.Equal(t, "SUCCESS", w.end(out.ProgressEvent))
	for _, want := range []string{"ResourceNotFoundException", ""} {
		_, exception := w.read(queue, "a")
		assert.Equal(t, want, exception)
	}

	w.ExpireRequests()
	_, err = w.client.GetResourceRequestStatus(t.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: out.ProgressEvent.RequestToken})
	var unknown *types.RequestTokenNotFoundException
	assert.ErrorAs(t, err, &unknown)
}

func TestClientTokenReplaysALostAnswer(t *testing.T) {
	w := start(t, fakeaws.Config{})
	w.Inject(fakeaws.Fault{LoseAnswer: true})
	_, err := w.submit(queue, `{"Size":1}`, new("one"))
	require.Error(t, err)
	again, err := w.submit(queue, `{"Size":1}`, new("one"))
	require.NoError(t, err)
	assert.Equal(t, []string{*again.ProgressEvent.Identifier}, w.IDs(queue))

	_, err = w.submit(queue, `{"Size":2}`, new("one"))
	assert.Equal(t, "ClientTokenConflictException", w.code(err))
	_, err = w.submit(queue, `{"Size":2}`, new("under_score"))
	assert.Equal(t, "ValidationException", w.code(err))
}

func TestFaults(t *testing.T) {
	w := start(t, fakeaws.Config{})
	w.Inject(fakeaws.Fault{TypeName: grant, Exception: "AccessDeniedException", Times: fakeaws.Always})
	w.Inject(fakeaws.Fault{ErrorCode: "ServiceLimitExceeded"})
	w.Inject(fakeaws.Fault{ErrorCode: "NotStabilized", TakesEffect: true})
	assert.Equal(t, "ServiceLimitExceeded", w.create(queue, named))
	assert.Zero(t, w.Count())

	out, err := w.submit(queue, named, nil)
	require.NoError(t, err)
	event := w.poll(out.ProgressEvent)
	assert.Equal(t, "NotStabilized", w.end(event))
	assert.Equal(t, []string{*event.Identifier}, w.IDs(queue))

	for range 2 {
		assert.Equal(t, "AccessDeniedException", w.create(grant, `{}`))
	}
	w.ClearFaults()
	assert.Equal(t, "SUCCESS", w.create(grant, `{}`))
	assert.Len(t, w.Mutations(), 5)
}

func TestThrottlingComesBothWays(t *testing.T) {
	w := start(t, fakeaws.Config{})
	w.SetRate(0, 0)
	_, err := w.submit(queue, named, nil)
	assert.Equal(t, "ThrottlingException", w.code(err))
	out, err := w.submit(queue, named, nil)
	require.NoError(t, err)
	w.SetRate(0, 1)
	assert.Equal(t, "Throttling", w.end(out.ProgressEvent))
	assert.Zero(t, w.Count())
}
