package bot

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// newActed is for scenarios that are about the Action itself.
func newActed(t *testing.T) (*world, *rig.Actions) {
	t.Parallel()
	return prepareAction(t)
}

// requireOutputs takes the outputs that are neither zero nor false, as name=value.
func requireOutputs(t *testing.T, job *rig.Job, set ...string) {
	t.Helper()
	want := map[string]string{
		"creates": "0", "updates": "0", "replaces": "0", "deletes": "0", "changes": "0", "destructive": "false", "drift": "false",
	}
	for _, output := range set {
		name, value, _ := strings.Cut(output, "=")
		want[name] = value
	}
	require.Equal(t, want, job.Outputs)
}

func TestOutputsAndSummaryAreAboutTheEventsOwnSubject(t *testing.T) {
	w, actions := newActed(t)
	w.deploy(stack("app", file("kept", "1"), file("gone", "1"), file("moved", "1")))
	pull := w.open(stack("app", file("kept", "2"), file("new", "1"), `new fs.File { label = "moved"; name = "there"; content = "1" }`))
	all := []string{"creates=1", "updates=1", "replaces=1", "deletes=1", "changes=4", "destructive=true"}
	requireOutputs(t, actions.Settle(), all...)
	w.writer.Retitle(pull, "Harmless")
	requireOutputs(t, actions.Settle(), all...)

	var broken int
	w.unannounced(func() { broken = w.open(stack("db", holding("d", "nowhere"))) })
	w.writer.Merge(pull, fakegithub.Squash)
	merge := actions.Settle()
	require.Zero(t, merge.Status, "another pull request's fault is not this job's")
	requireOutputs(t, merge, all...)
	require.Regexp(t, fmt.Sprintf(`(?s)^## trueup: default branch: Applied.*File/kept.*## trueup: pull request #%d`, broken), merge.Summary)
	w.requireCheck(w.head(broken), "failure")

	w.byHand("kept", "by hand")
	drift := actions.Run(actions.Dispatch(true))
	require.Zero(t, drift.Status)
	requireOutputs(t, drift, "drift=true")
	require.Contains(t, drift.Summary, "1 change made outside the code")
	w.requireCheck(w.onlyDriftPull().HeadSHA, "success")
}

func TestAJobIsRedWhenItsOwnSubjectFailsAndGreenWhenThatWaits(t *testing.T) {
	w, actions := newActed(t)
	w.open(stack("app", holding("a", "nowhere")))
	failed := actions.Settle()
	require.Equal(t, 1, failed.Status)
	require.Regexp(t, `(?m)^::error file=app.pkl,line=8::.*nowhere`, failed.Log)

	w.writer.Commit(main, "Push", stack("db", file("d", "1")))
	held := actions.Settle()
	require.Zero(t, held.Status)
	require.Contains(t, held.Commands(), "::warning::merge: 1 stack held")

	w.byHand("d", "in the way")
	w.writer.Comment(w.statusIssue().Number, "/apply")
	require.Equal(t, 1, actions.Settle().Status)
	w.writer.Comment(w.statusIssue().Number, "/help")
	require.Zero(t, actions.Settle().Status)
}

func TestTheSummaryHoldsWhatTheCommentCannot(t *testing.T) {
	w, actions := newActed(t)
	pull := w.open(stack("app", manyFiles(600)))
	summary := actions.Settle().Summary
	require.Equal(t, 600, strings.Count(summary, "Local::FS::File/f"))
	require.NotContains(t, summary, "too long")
	w.requireSaid(pull, "too long")
}

func TestSecretsAreMaskedFirstAndNoTextBecomesACommand(t *testing.T) {
	w, actions := newActed(t)
	actions.Env = []string{"TRUEUP_SECRET_KEY=first 100%\r\n::warning::second", "TRUEUP_SECRET_UNSET="}
	var faults []string
	for n := range 12 {
		faults = append(faults, fmt.Sprintf(`new fs.EnvFile { label = "e%d"; name = "e%[1]d"; variables { for (_ in List(1, 2)) { new { key = "A"; value = "1" } } } }`, n))
	}
	w.open(stack("app", faults...))
	w.open(files{"a,b::c.pkl": stack("app", holding("a", `throw("x\n::set-output name=a::b\r ::stop-commands::x ##[add-path]y %0A")`))["app.pkl"]})
	w.push(stack("##[group]s", file("a", "1")))
	w.say(w.statusIssue().Number, "/apply")
	w.requireDisk(files{"a": "1"})

	for _, job := range actions.Jobs {
		commands := job.Commands()
		require.Regexp(t, `^::add-mask::ghs_\w+\n::add-mask::first 100%25\n::add-mask::::warning::second\n`, job.Log)
		for _, command := range commands[4:] {
			require.Regexp(t, `^::(error|warning)( file=[^,:]+,line=\d+)?::`, command)
			require.NotContains(t, command, "##[")
		}
	}
	require.Equal(t, 10, strings.Count(actions.Jobs[0].Log, "\n::error"))
	require.Contains(t, actions.Jobs[0].Log, "\nerror: app.pkl:")
	require.Contains(t, actions.Jobs[1].Log, "::error file=a%2Cb%3A%3Ac.pkl,line=8::")

	w.merge(w.propose(stack("db", holding("d", `formae.secret("UNSET")`))))
	w.requireCheck(main, "failure", "TRUEUP_SECRET_UNSET")
	w.requireDisk(files{"a": "1"})
}

func TestACancelledSimulationEndsItsCheck(t *testing.T) {
	w, actions := newActed(t)
	pull := w.open(stack("app", holding("x", `IntSeq(0, 9000000000000000).fold(0, (sum, n) -> sum.xor(n)).toString()`)))
	job := actions.Start(actions.Take()[0])
	job.WaitUntil(func() bool { return len(w.repo.CheckRuns(w.head(pull))) > 0 })
	require.Equal(t, 1, job.Cancel().Status)
	w.requireCheck(w.head(pull), "cancelled", "Run it again")
}

func TestACancelledApplyIsRecordedAndTheNextJobFinishesIt(t *testing.T) {
	w, actions := newActed(t)
	const count = 400
	pull := w.propose(stack("app", manyFiles(count)))
	w.writer.Merge(pull, fakegithub.Squash)
	jobs := actions.Take()
	job := actions.Start(jobs[len(jobs)-1])
	job.WaitUntil(func() bool {
		made, _ := os.ReadDir(w.LocalRoot(w.repo))
		return len(made) > 0
	})
	signalled := time.Now()
	job.Cancel()
	t.Log("stopped after", time.Since(signalled), "with files:", len(w.Disk(w.repo)))

	w.sweep()
	w.requireSaid(pull, "Applied")
	require.Len(t, w.Disk(w.repo), count)
	w.requireApplied(w.Disk(w.repo))
}

func TestAMergeThatPushesNothingStartsTheMergeWorkflow(t *testing.T) {
	w, actions := newActed(t)
	w.deploy(twoFiles("1", "1"))
	w.byHand("a", "2")
	w.checkDrift()
	pull, before := w.onlyDriftPull().Number, w.repo.Head(main)
	w.say(pull, "/revert")
	require.Equal(t, before, w.writer.Merge(pull, fakegithub.Rebase))

	closed := actions.Take()
	require.Len(t, closed, 1)
	forbidden := closed[0]
	forbidden.Permissions = map[string]string{"contents": "read", "pull-requests": "write", "checks": "write"}
	refused := actions.Run(forbidden)
	require.Equal(t, 1, refused.Status)
	require.Contains(t, refused.Log, "`actions: write`")

	require.Zero(t, actions.Run(closed[0]).Status)
	require.Equal(t, "workflow_dispatch", actions.Settle().Event)
	w.requireNoDrift(files{"a": "1", "b": "1"})
}

func TestTheSettingThatLetsActionsOpenPullRequestsIsNamed(t *testing.T) {
	w, actions := newActed(t)
	w.deploy(twoFiles("1", "1"))
	w.byHand("a", "2")
	w.repo.AllowActionsToOpenPulls(false)
	job := actions.Run(actions.Schedule())
	require.Equal(t, 1, job.Status)
	for _, said := range []string{job.Log, job.Summary, w.statusIssue().Body} {
		require.Contains(t, said, "Allow GitHub Actions to create and approve pull requests")
	}
	w.repo.AllowActionsToOpenPulls(true)
	w.github.Fail(fakegithub.Fault{Method: "POST", Path: "/pulls", Status: http.StatusBadGateway})
	require.Zero(t, actions.Run(actions.Schedule()).Status, "a failure that the job itself mends is none")
	w.requireProposed(w.onlyDriftPull().Number, twoFiles("2", "1"))
}

func TestAJobThatCannotWorkSaysWhy(t *testing.T) {
	w, actions := newActed(t)
	pull := w.open(stack("app", file("a", "1")))
	opened := actions.Take()[0]
	for cause, change := range map[string]string{
		"does not run on pull_request_target": "GITHUB_EVENT_NAME=pull_request_target",
		"nothing to do on release":            "GITHUB_EVENT_NAME=release",
		"a step of a GitHub Actions job":      "GITHUB_EVENT_PATH=",
		"set TRUEUP_TOKEN":                    "TRUEUP_TOKEN=",
		"only an App write checks":            "TRUEUP_TOKEN=github_pat_dummy",
		"set both TRUEUP_APP_ID":              "TRUEUP_APP_ID=1",
	} {
		opened.Env = []string{change}
		job := actions.Run(opened)
		require.Equal(t, 1, job.Status, cause)
		require.Regexp(t, "(?m)^::error::.*"+cause, job.Log)
	}
	require.Empty(t, w.github.Requests())

	opened.Env = []string{"TRUEUP_STATE= "}
	require.Equal(t, 1, actions.Run(opened).Status)
	w.requireCheck(w.head(pull), "failure", "TRUEUP_STATE")
}
