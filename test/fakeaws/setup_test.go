package fakeaws_test

import (
	_ "embed"
	"encoding/json"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

const queue, grant = "Test::Mail::Queue", "Test::Mail::Grant"

var (
	//go:embed testdata/queue.json
	queueSchema string
	//go:embed testdata/grant.json
	grantSchema string
)

// world is a server and the real SDK's client of it.
type world struct {
	*fakeaws.Server
	t      *testing.T
	client *cloudcontrol.Client
}

func start(t *testing.T, config fakeaws.Config) world {
	if config.Types == nil {
		config.Types = fakeaws.Schemas(queueSchema, grantSchema)
	}
	server := fakeaws.Start(t, config)
	return world{server, t, cloudcontrol.NewFromConfig(server.SDKConfig())}
}

func (w world) newQueue(name string) string {
	return w.Create(queue, fakeaws.Properties{"QueueName": name, "Size": 1})
}

// code returns the name of the exception in an error, or nothing for no error.
func (w world) code(err error) string {
	w.t.Helper()
	if err == nil {
		return ""
	}
	var exception smithy.APIError
	require.ErrorAs(w.t, err, &exception)
	return exception.ErrorCode()
}

func (w world) poll(event *types.ProgressEvent) *types.ProgressEvent {
	out, err := w.client.GetResourceRequestStatus(w.t.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: event.RequestToken})
	require.NoError(w.t, err)
	return out.ProgressEvent
}

// end waits for a request, and returns SUCCESS or its error code.
func (w world) end(event *types.ProgressEvent) string {
	for event.OperationStatus == types.OperationStatusInProgress {
		event = w.poll(event)
	}
	if event.OperationStatus == types.OperationStatusFailed {
		return string(event.ErrorCode)
	}
	return string(event.OperationStatus)
}

func (w world) submit(typeName, state string, token *string) (*cloudcontrol.CreateResourceOutput, error) {
	return w.client.CreateResource(w.t.Context(), &cloudcontrol.CreateResourceInput{TypeName: &typeName, DesiredState: &state, ClientToken: token})
}

func (w world) create(typeName, state string) string {
	out, err := w.submit(typeName, state, nil)
	if err != nil {
		return w.code(err)
	}
	return w.end(out.ProgressEvent)
}

func (w world) update(typeName, id, patch string) string {
	out, err := w.client.UpdateResource(w.t.Context(), &cloudcontrol.UpdateResourceInput{TypeName: &typeName, Identifier: &id, PatchDocument: &patch})
	if err != nil {
		return w.code(err)
	}
	return w.end(out.ProgressEvent)
}

func (w world) delete(typeName, id string) string {
	out, err := w.client.DeleteResource(w.t.Context(), &cloudcontrol.DeleteResourceInput{TypeName: &typeName, Identifier: &id})
	if err != nil {
		return w.code(err)
	}
	return w.end(out.ProgressEvent)
}

// read returns a resource's properties, or the exception.
func (w world) read(typeName, id string) (model fakeaws.Properties, exception string) {
	out, err := w.client.GetResource(w.t.Context(), &cloudcontrol.GetResourceInput{TypeName: &typeName, Identifier: &id})
	if err == nil {
		require.NoError(w.t, json.Unmarshal([]byte(aws.ToString(out.ResourceDescription.Properties)), &model))
	}
	return model, w.code(err)
}
