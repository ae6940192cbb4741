package bot

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

const (
	ofInfra      = `repository="acme/infra"`
	unapplied    = `trueup_main_unapplied{` + ofInfra + `}`
	brokenMain   = `trueup_main_broken{` + ofInfra + `}`
	heldStacks   = `trueup_stacks{` + ofInfra + `,state="held"}`
	driftAge     = `trueup_drift_check_age_seconds{` + ofInfra + `}`
	tasksWaiting = `trueup_queue_length{` + ofInfra + `}`
)

func awaitMetric(service *rig.Service, series string, want float64) {
	service.WaitUntil(fmt.Sprint(series, " is ", want), func() bool {
		value, found := service.Metrics()[series]
		return found && value == want
	})
}

func TestMetricsTellWhatStateSaysOnEveryReplica(t *testing.T) {
	w, service := newServed(t, "--metrics-listen", "127.0.0.1:0")
	awaitMetric(service, unapplied, 0)
	awaitMetric(service, driftAge, math.Inf(1))
	w.push(stack("app", file("a", "1")))
	awaitMetric(service, unapplied, 1)
	counted := service.Metrics()
	require.Equal(t, 1.0, counted[heldStacks])
	require.Equal(t, 1.0, counted[`trueup_webhooks_total{code="202"}`])
	require.Positive(t, counted[`trueup_tasks_total{flow="merge",`+ofInfra+`,result="done"}`])
	require.Positive(t, counted[`trueup_task_duration_seconds_sum{flow="merge"}`])
	pushes := slices.DeleteFunc(w.github.Webhooks.Attempts(), func(a fakegithub.Attempt) bool { return a.Status != http.StatusAccepted })
	require.Regexp(t, `"task ended".*"delivery":"`+pushes[0].ID, service.Log())
	status, public := service.Get("/metrics")
	require.Equal(t, http.StatusNotFound, status)
	require.NotContains(t, public, "acme")

	w.say(w.statusIssue().Number, "/apply")
	awaitMetric(service, unapplied, 0)
	w.requireApplied(files{"a": "1"})
	began := time.Now()
	w.CheckDrift()
	w.settle()
	w.push(files{"app.pkl": `amends "@formae/forma.pkl"` + "\nforma {"})

	// This one has done none of the work.
	other := service.Replica()
	other.Start()
	awaitMetric(other, brokenMain, 1)
	read := other.Metrics()
	require.Equal(t, 1.0, read[unapplied])
	require.LessOrEqual(t, read[driftAge], time.Since(began).Seconds())
}

func TestMetricsClaimNothingOfStateThatCannotBeRead(t *testing.T) {
	t.Parallel()
	_, service := prepare(t, infra)
	service.Args = []string{"--metrics-listen", "127.0.0.1:0", "--state", "nonsense://bucket"}
	service.Start()
	awaitMetric(service, `trueup_tasks_total{flow="sweep",`+ofInfra+`,result="error"}`, 1)
	awaitMetric(service, `trueup_state_read_age_seconds{`+ofInfra+`}`, math.Inf(1))
	require.NotContains(t, service.Metrics(), unapplied)
}

func TestABacklogStallsNoOtherRepositoryAndADrainTakesNoMore(t *testing.T) {
	t.Parallel()
	w, service := prepare(t, infra)
	other := w.github.CreateRepository("acme/other", files{"README.md": ""})
	service.Args = []string{"--repository", other.FullName, "--metrics-listen", "127.0.0.1:0", "--drain-timeout", "1h"}
	service.Start()
	w.settle()
	w.github.Fail(fakegithub.Fault{Path: "infra/pulls/", Times: 100, Status: http.StatusTooManyRequests, RetryAfter: time.Hour})
	for range 6 {
		w.open(stack("app", file("a", "1")))
	}
	awaitMetric(service, tasksWaiting, 6)
	events := w.github.Webhooks.Attempts()

	neighbour := &world{door: w.door, t: t, github: w.github, repo: other, writer: other.AddUser("writer", fakegithub.Write)}
	service.WaitForComment(other, neighbour.open(stack("app", file("a", "1"))), "1 to create")

	ready, _ := service.Get("/readyz")
	require.Equal(t, http.StatusOK, ready)
	service.Terminate()
	service.WaitUntil("it drains", func() bool { return service.Deliver(events[len(events)-1].Delivery) == http.StatusServiceUnavailable })
	ready, _ = service.Get("/readyz")
	alive, _ := service.Get("/healthz")
	require.Equal(t, []int{http.StatusServiceUnavailable, http.StatusOK}, []int{ready, alive})
}
