package server

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/bot"
)

// blockedBacklog returns a backlog whose jobs announce themselves and then wait for release to be closed.
func blockedBacklog() (b *backlog, started chan job, release chan struct{}) {
	started, release = make(chan job, 100), make(chan struct{})
	return newBacklog(func(next job) {
		started <- next
		<-release
	}), started, release
}

func onPull(number int) job { return job{Task: bot.Task{Flow: bot.PullRequest, Pull: number}} }

func TestJobsThatArriveDuringARunShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, started, release := blockedBacklog()
		plain, forced := onPull(7), job{bot.Task{Flow: bot.PullRequest, Pull: 7, Force: true}, "delivery"}
		assert.NoError(t, b.add(plain))
		assert.Equal(t, plain, <-started)
		assert.NoError(t, b.add(plain, forced, plain))
		synctest.Wait()
		assert.Empty(t, started, "runs on one pull request do not overlap")

		close(release)
		synctest.Wait()
		assert.Equal(t, forced, <-started)
		assert.Empty(t, started)
		assert.Zero(t, b.length())
	})
}

func TestAMergeIsNeitherRefusedNorDelayedBySimulations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, started, release := blockedBacklog()
		for pull := range maxSubjects {
			assert.NoError(t, b.add(onPull(pull+1)))
		}
		synctest.Wait()
		assert.Len(t, started, pullsAtOnce)
		assert.ErrorIs(t, b.add(onPull(maxSubjects+1), job{Task: bot.Task{Flow: bot.Merge}}), errFull)
		synctest.Wait()
		assert.Len(t, started, pullsAtOnce+1)

		assert.Len(t, b.close(), maxSubjects-pullsAtOnce)
		assert.ErrorIs(t, b.add(onPull(1)), errDraining)
		close(release)
		b.runners.Wait()
		assert.Len(t, started, pullsAtOnce+1, "nothing starts during a drain")
	})
}
