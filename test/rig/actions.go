package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/bot/action"
	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

var (
	simulating = map[string]string{"contents": "read", "pull-requests": "write", "checks": "write"}
	closing    = map[string]string{"contents": "read", "pull-requests": "read", "checks": "write", "actions": "write"}
	fromFork   = map[string]string{"contents": "read", "pull-requests": "read", "checks": "read"}
	applying   = map[string]string{"contents": "write", "pull-requests": "write", "issues": "write", "checks": "write"}
)

// Actions plays GitHub Actions for one repository that has trueup's four workflows: it starts the real `trueup action`
// for each event that they name. Jobs run one after another, when a test asks for them.
type Actions struct {
	// Env adds to the variables of every job.
	Env      []string
	StateURL string
	// Jobs holds those that were started, oldest first.
	Jobs []*Job
	// Unserved counts the pull request events that GitHub gives no job, or one with no credentials.
	Unserved int

	host   fakegithub.Host
	github *fakegithub.Server
	repo   *fakegithub.Repository
	dir    string
	// heard counts the deliveries that were looked at, and latest holds the job to run again for each check's subject.
	heard  int
	latest map[int]Job
}

// NewActions turns the workflows on.
func NewActions(host fakegithub.Host, hub *fakegithub.Server, repo *fakegithub.Repository) *Actions {
	host.Helper()
	a := &Actions{host: host, github: hub, repo: repo, dir: host.TempDir()}
	a.latest = map[int]Job{0: a.Dispatch(false)}
	a.StateURL = "file://" + filepath.ToSlash(filepath.Join(a.dir, "state"))
	for _, folder := range []string{"state", "files"} {
		a.must(os.Mkdir(filepath.Join(a.dir, folder), 0o750))
	}
	repo.AssumeWorkflow(action.MergeWorkflow)
	// Events come by the webhooks' way, so that a test can lose, repeat and reorder them.
	sink := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	host.Cleanup(sink.Close)
	hub.Webhooks.SetURL(sink.URL)
	return a
}

func (a *Actions) must(err error) {
	a.host.Helper()
	if err != nil {
		a.host.Fatalf("trueup action: %v", err)
	}
}

// Dispatch plans a run by hand of the merge workflow, or of the drift workflow.
func (a *Actions) Dispatch(drift bool) Job {
	return Job{Event: "workflow_dispatch", Payload: fmt.Appendf(nil, `{"inputs":{"drift":"%t"}}`, drift), Permissions: applying}
}

// Schedule plans the drift workflow's scheduled run.
func (a *Actions) Schedule() Job {
	return Job{Event: "schedule", Payload: []byte(`{"schedule":"17 * * * *"}`), Permissions: applying}
}

// Run runs a job to its end.
func (a *Actions) Run(job Job) *Job {
	a.host.Helper()
	return a.Start(job).Wait()
}

// Settle runs the jobs of the events so far, and of those that they cause. It returns the last, or nil.
func (a *Actions) Settle() (last *Job) {
	a.host.Helper()
	for jobs := a.Take(); len(jobs) > 0; jobs = a.Take() {
		for _, job := range jobs {
			last = a.Run(job)
		}
	}
	return last
}

// Take returns the jobs that the new events call for, and leaves running them to the caller.
func (a *Actions) Take() (jobs []Job) {
	a.host.Helper()
	attempts := a.github.Webhooks.Attempts()
	for _, attempt := range attempts[a.heard:] {
		jobs = append(jobs, a.jobsFor(attempt.Delivery)...)
	}
	a.heard = len(attempts)
	return jobs
}

// trigger is what the workflows' filters look at.
type trigger struct {
	Ref     string
	Number  int
	Sender  struct{ Login, Type string }
	Comment struct{ Body string }
	Pull    struct {
		TestMerge  string `json:"merge_commit_sha"`
		Head, Base struct{ Repo struct{ ID int64 } }
	} `json:"pull_request"`
}

func (a *Actions) jobsFor(delivery fakegithub.Delivery) []Job {
	a.host.Helper()
	var event trigger
	a.must(json.Unmarshal(delivery.Body, &event))
	job := Job{Event: delivery.Event, Payload: delivery.Body, Actor: event.Sender.Login, Attempt: 1, Permissions: applying}
	switch name := delivery.Event + "." + delivery.Action; {
	case name == "workflow_dispatch.":
	case event.Sender.Login == fakegithub.ActionsLogin:
		return nil
	case name == "push." && event.Ref == "refs/heads/"+fakegithub.DefaultBranch:
		a.latest[0] = job
	case name == "issue_comment.created" && strings.Contains(event.Comment.Body, "/") && event.Sender.Type != "Bot":
	case name == "merge_group.checks_requested":
		job.Permissions = simulating
	case delivery.Event == "pull_request" && slices.Contains([]string{"opened", "reopened", "synchronize", "edited", "closed"}, delivery.Action):
		return a.pullJobs(job, event, delivery.Action == "closed")
	case delivery.Action == "rerequested":
		return a.reruns(delivery)
	default:
		return nil
	}
	return []Job{job}
}

func (a *Actions) pullJobs(job Job, event trigger, closed bool) []Job {
	job.Permissions = simulating
	if closed {
		job.Permissions = closing
	}
	if event.Pull.TestMerge == "" {
		// GitHub starts nothing for a pull request that has a conflict.
		a.Unserved++
		return nil
	}
	if event.Pull.Head.Repo.ID != event.Pull.Base.Repo.ID {
		a.Unserved++
		job.Permissions, job.Env = fromFork, []string{"TRUEUP_STATE="}
	}
	a.latest[event.Number] = job
	return []Job{job}
}

// reruns stands for pressing "Re-run" on the job that wrote a check.
func (a *Actions) reruns(delivery fakegithub.Delivery) (jobs []Job) {
	a.host.Helper()
	event, err := github.ParseEvent(delivery.Event, delivery.Body)
	a.must(err)
	for _, subject := range event.Reruns {
		job, found := a.latest[subject]
		if !found {
			a.host.Fatalf("#%d has no job to run again", subject)
		}
		job.Attempt = max(job.Attempt, 1) + 1
		jobs = append(jobs, job)
	}
	return jobs
}

// LocalRoot returns the folder in which the local plugin keeps the repository's files.
func (a *Actions) LocalRoot(*fakegithub.Repository) string { return filepath.Join(a.dir, "files") }

// Disk returns the files under LocalRoot, by slash-separated path.
func (a *Actions) Disk(repo *fakegithub.Repository) fakegithub.Files {
	a.host.Helper()
	files, err := filesIn(a.LocalRoot(repo))
	a.must(err)
	return files
}

// Log returns what the jobs have printed, less the values that they asked the runner to hide.
func (a *Actions) Log() string {
	var log strings.Builder
	for _, job := range a.Jobs {
		fmt.Fprintf(&log, "--- %s job\n", job.Event)
		for line := range strings.Lines(job.LogSoFar()) {
			if !strings.HasPrefix(line, "::add-mask::") {
				log.WriteString(line)
			}
		}
	}
	return log.String()
}
