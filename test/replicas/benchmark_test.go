package replicas

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rabbitmq"
)

// BenchmarkBurst sends one replica 500 webhooks at once, each on a new connection, while it works on their 20 pull requests.
func BenchmarkBurst(b *testing.B) {
	b.Run("memory", func(b *testing.B) { burst(b, "mem://") })
	b.Run("RabbitMQ", func(b *testing.B) { burst(b, rabbitmq.Start(b).URL("burst")) })
}

func burst(b *testing.B, queue string) {
	f, service := newFleet(b, queue)
	f.start(1)
	events := make([]fakegithub.Delivery, 20)
	for i := range events {
		_, events[i] = f.open("app-" + string(rune('a'+i)))
	}
	var all []time.Duration
	for b.Loop() {
		took := make([]time.Duration, 500)
		var senders sync.WaitGroup
		began := time.Now()
		for i := range took {
			senders.Go(func() {
				status, err := f.github.Webhooks.Post(service.URL+"/webhook", events[i%len(events)])
				took[i] = time.Since(began)
				assert.Equal(b, http.StatusAccepted, status, err)
			})
		}
		senders.Wait()
		all = append(all, took...)
	}
	slices.Sort(all)
	b.ReportMetric(all[len(all)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "p99-ms")
}
