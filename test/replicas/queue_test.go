package replicas

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rabbitmq"
	"github.com/trueup-iac/trueup/test/servers"
)

// These share a server because it is slow to start.
func TestRabbitMQ(t *testing.T) {
	broker := rabbitmq.Start(t)
	for _, scenario := range []struct {
		name string
		run  func(*testing.T, *rabbitmq.Server)
	}{
		{"wrong queue", aWrongQueueStopsTheStart}, {"bad messages", badMessagesAreDropped}, {"drain", aDrainHandsWorkOn},
		{"disorder", disorderedEventsLeaveOneCommentAndOneApply}, {"outage", anOutageIsOutlived},
	} {
		t.Run(scenario.name, func(t *testing.T) { scenario.run(t, broker) })
	}
}

func aWrongQueueStopsTheStart(t *testing.T, broker *rabbitmq.Server) {
	_, err := broker.Channel(t).QueueDeclare("full", true, false, false, false, amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
	require.NoError(t, err)
	right := broker.URL("wrong")
	for queue, cause := range map[string]string{
		strings.Replace(right, "trueup:", "nobody:", 1):                   "username or password not allowed",
		strings.Replace(right, "/?", "/elsewhere?", 1):                    "no access to this vhost",
		strings.Replace(right, broker.Address, servers.FreeAddress(t), 1): "connection refused",
		strings.Replace(right, "@", "%@", 1):                              "is not a URL",
		strings.Replace(right, "amqp:", "rabbit:", 1):                     "amqp[s]://",
		broker.URL("full"): "sending a test message",
	} {
		said := requireRefusal(t, queue)
		require.Contains(t, said, "--queue")
		require.Contains(t, said, cause)
		require.NotContains(t, said, rabbitmq.Password)
	}
}

func badMessagesAreDropped(t *testing.T, broker *rabbitmq.Server) {
	f, service := newFleet(t, broker.URL("bad"))
	f.start(1)
	before, channel := len(f.github.Requests()), broker.Channel(t)
	bad := []string{
		"", "not JSON", `{"repository":"acme/unlisted","tasks":[{"flow":"merge"}]}`,
		`{"repository":"acme/infra","tasks":[{"flow":"destroy"}]}`,
		`{"repository":"acme/infra","tasks":[{"flow":"pull request","pull":-1}]}`,
		`{"repository":"acme/infra","tasks":[{"flow":"merge"}]}` + strings.Repeat(" ", 256<<10),
	}
	for _, body := range bad {
		require.NoError(t, channel.PublishWithContext(t.Context(), "bad", "", false, false, amqp.Publishing{Body: []byte(body)}))
	}
	service.WaitUntil("all are dropped", func() bool { return service.Metrics()["trueup_messages_dropped_total"] == float64(len(bad)) })
	require.Len(t, f.github.Requests(), before)

	pull, opened := f.open("app")
	require.Equal(t, http.StatusAccepted, service.Deliver(opened))
	service.WaitForComment(f.repo, pull, "1 to create")
	service.Stop()
	left, err := channel.QueueDeclarePassive("bad", true, false, false, false, nil)
	require.NoError(t, err)
	require.Zero(t, left.Messages)
}

func aDrainHandsWorkOn(t *testing.T, broker *rabbitmq.Server) {
	f, service := newFleet(t, broker.URL("drain"))
	service.Args = append(service.Args, "--drain-timeout", "0s")
	f.start(1)
	// Four of these get stuck running, and two wait behind them.
	f.github.Fail(fakegithub.Fault{Path: "/pulls/", Times: 100, Status: http.StatusTooManyRequests, RetryAfter: time.Hour})
	opened := map[int]fakegithub.Delivery{}
	for i := range 6 {
		pull, event := f.open(fmt.Sprint("app", i))
		opened[pull] = event
		require.Equal(t, http.StatusAccepted, service.Deliver(event))
	}
	service.WaitUntil("all are taken", func() bool { return service.Metrics()[`trueup_queue_length{repository="acme/infra"}`] == 6 })
	service.Stop()

	f.github.ClearFaults()
	service.Start()
	for pull, event := range opened {
		f.awaitWorkOn(event)
		service.WaitForComment(f.repo, pull, "1 to create")
	}
}

func anOutageIsOutlived(t *testing.T, broker *rabbitmq.Server) {
	f, service := newFleet(t, broker.URL("outage"))
	f.start(2)
	awaitReadiness := func(want int) {
		for _, replica := range f.replicas {
			replica.WaitUntil(fmt.Sprint("/readyz answers ", want), func() bool { status, _ := replica.Get("/readyz"); return status == want })
		}
	}
	broker.Kill()
	refusedPull, refused := f.open("during")
	require.Equal(t, http.StatusServiceUnavailable, service.Deliver(refused))
	awaitReadiness(http.StatusServiceUnavailable)
	alive, _ := service.Get("/healthz")
	require.Equal(t, http.StatusOK, alive)
	require.Zero(t, service.Metrics()["trueup_queue_up"])
	f.replicas[1].Stop()
	f.replicas = f.replicas[:1]

	broker.Restart()
	awaitReadiness(http.StatusOK)
	service.WaitForComment(f.repo, refusedPull, "1 to create")
	_, opened := f.open("after")
	require.Equal(t, http.StatusAccepted, service.Deliver(opened))
	f.awaitWorkOn(opened)
	require.NotContains(t, f.logs(), rabbitmq.Password)
}
