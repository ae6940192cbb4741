package replicas

import (
	"net"
	"net/http"
	"testing"

	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"cloud.google.com/go/pubsub/v2/pstest"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/servers"
)

// The server is the in-memory fake that comes with Google's client.
func TestGooglePubSub(t *testing.T) {
	server := pstest.NewServerWithAddress(servers.FreeAddress(t))
	t.Cleanup(func() { _ = server.Close() })
	host, _, err := net.SplitHostPort(server.Addr)
	require.NoError(t, err)
	require.Equal(t, "127.0.0.1", host)
	const topic = "projects/acme/topics/trueup"
	_, err = server.GServer.CreateTopic(t.Context(), &pubsubpb.Topic{Name: topic})
	require.NoError(t, err)
	_, err = server.GServer.CreateSubscription(t.Context(), &pubsubpb.Subscription{Name: "projects/acme/subscriptions/replicas", Topic: topic})
	require.NoError(t, err)
	emulator := "PUBSUB_EMULATOR_HOST=" + server.Addr

	require.Contains(t, requireRefusal(t, "gcppubsub://acme/typo", emulator), "NotFound")

	f, service := newFleet(t, "gcppubsub://acme/trueup?subscription=replicas")
	service.Env = append(service.Env, emulator)
	f.start(1)
	pull, opened := f.open("app")
	require.Equal(t, http.StatusAccepted, service.Deliver(opened))
	service.WaitForComment(f.repo, pull, "1 to create")
	service.Stop()
}
