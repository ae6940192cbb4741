package kills

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/minio"
)

// killAfterAnswering lets the service answer the webhooks of some steps, and kills it before it can act on any.
func (d *serviceDoor) killAfterAnswering(steps func()) {
	dead := make(chan struct{})
	d.w.gates.post(func(passage) bool {
		<-dead
		return false
	})
	defer d.w.gates.drain()
	defer close(dead)
	earlier := len(d.github.Webhooks.Attempts())
	steps()
	answered := d.github.Webhooks.Attempts()[earlier:]
	d.service.Kill()
	require.NotEmpty(d.w.t, answered)
	for _, attempt := range answered {
		require.NoError(d.w.t, attempt.Err)
		require.Less(d.w.t, attempt.Status, http.StatusMultipleChoices)
	}
}

func TestAWebhookThatWasAnsweredSurvivesAKill(t *testing.T) {
	t.Parallel()
	w, estate := newWorld(t, setting{service, folder}, minio.Server{}), nodes(everyChange)
	door := w.door.(*serviceDoor)
	w.begin(estate.code(0))
	w.write(estate.code(1))

	door.killAfterAnswering(func() { door.open(estate.code(1)) })
	require.Empty(t, door.repo.BotComments(door.pull))
	door.settle()
	require.Len(t, door.repo.BotComments(door.pull), 1)
	checks := door.repo.CheckRuns(door.repo.Pull(door.pull).HeadSHA)
	require.Len(t, checks, 1)
	require.Equal(t, "success", checks[0].Conclusion)

	door.killAfterAnswering(func() { door.mergeIfOpen() })
	require.Equal(t, damage{}, w.damage(estate, 0))
	w.recover()
	w.requireWhole(estate, 1)
}

func TestAnAbsorbThatIsKilledBeforeItsEditIsFinishedByRunningItAgain(t *testing.T) {
	t.Parallel()
	w, estate := newWorld(t, setting{command, bucket}, minio.Run(t)), nodes(oneValue)
	w.begin(estate.code(0))
	id, _ := w.cloud.Only(nodeType)
	w.cloud.Edit(nodeType, id, func(p fakeaws.Properties) { p["Value"] = "1" })
	w.cloud.ClearCalls()
	before := w.checkout.Files()

	w.setVariables("TRUEUP_ABSORB=all")
	require.True(t, w.killAt(moment{kind: logWrite, holding: `"succeeded"`, nth: 1, done: true}))
	require.Equal(t, before, w.checkout.Files())

	w.setVariables("TRUEUP_ABSORB=")
	stale := w.checkout.Run("apply", "--yes")
	require.Equal(t, 3, stale.Status, "the old code must not undo the absorb: %s", stale)

	w.setVariables("TRUEUP_ABSORB=all")
	w.recover()
	w.setVariables("TRUEUP_ABSORB=")
	require.Equal(t, estate.code(1)["main.pkl"], w.checkout.Read("main.pkl"))
	require.Len(t, w.checkout.Files(), len(before))
	require.Empty(t, w.cloud.Mutations())
	w.requireWhole(estate, 1)
}
