package bot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestAPlanFromEmptyStateIsShownAndCannotPass(t *testing.T) {
	w, actions := newActed(t)
	actions.Env = []string{"TRUEUP_STATE=mem://empty"}
	pull := w.propose(stack("app", file("a", "1")))
	w.requireSaid(pull, "1 to create")
	w.requireCheck(w.head(pull), "action_required", "TRUEUP_STATE")
}

func TestNothingIsAppliedWithStateThatEndsWithTheJob(t *testing.T) {
	w, actions := newActed(t)
	w.writer.Merge(w.propose(stack("app", file("a", "1"))), fakegithub.Squash)
	jobs := actions.Take()
	require.NotEmpty(t, jobs)
	for _, change := range []string{"TRUEUP_STATE=MEM://x", "RUNNER_ENVIRONMENT=github-hosted"} {
		var log string
		for _, job := range jobs {
			job.Env = []string{change}
			log += actions.Run(job).Log
		}
		require.Regexp(t, "(?m)^::error::merge: .*a runner's disk ends with its job", log, change)
		w.requireDisk(files{})
	}
}
