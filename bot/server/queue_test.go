package server

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/bot"
)

// blockedQueue returns a queue whose tasks announce themselves and then wait for release to be closed.
func blockedQueue() (q *queue, started chan bot.Task, release chan struct{}) {
	started, release = make(chan bot.Task, 100), make(chan struct{})
	return newQueue(func(task bot.Task) []bot.Task {
		started <- task
		<-release
		return nil
	}), started, release
}

func TestTasksThatArriveDuringARunShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, started, release := blockedQueue()
		plain, forced := bot.Task{Flow: bot.PullRequest, Pull: 7}, bot.Task{Flow: bot.PullRequest, Pull: 7, Force: true}
		q.add(plain)
		assert.Equal(t, plain, <-started)
		q.add(plain, forced, plain)
		synctest.Wait()
		assert.Empty(t, started, "runs on one pull request do not overlap")

		close(release)
		synctest.Wait()
		assert.Equal(t, forced, <-started)
		assert.Empty(t, started)
		assert.Zero(t, q.length())
	})
}

func TestAMergeDoesNotWaitBehindSimulations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, started, release := blockedQueue()
		for pull := range 20 {
			q.add(bot.Task{Flow: bot.PullRequest, Pull: pull + 1})
		}
		synctest.Wait()
		assert.Len(t, started, pullsAtOnce)
		q.add(bot.Task{Flow: bot.Merge})
		synctest.Wait()
		assert.Len(t, started, pullsAtOnce+1)

		go q.drain()
		synctest.Wait()
		close(release)
		synctest.Wait()
		assert.Len(t, started, pullsAtOnce+1, "nothing starts during a drain")
	})
}
