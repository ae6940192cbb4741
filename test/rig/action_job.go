package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Job is one run of a workflow that has trueup as its only step.
type Job struct {
	Event   string
	Payload []byte
	Actor   string
	// Attempt counts from 1.
	Attempt     int
	Permissions map[string]string
	// Env wins over the variables that the runner sets.
	Env []string

	// The rest is set once it has ended. Log holds both streams, as the runner gets them.
	Status       int
	Log, Summary string
	Outputs      map[string]string

	actions *Actions
	dir     string
	process *exec.Cmd
}

// Start starts a copy of a job, with a fresh token, home and temporary folder.
func (a *Actions) Start(planned Job) *Job {
	a.host.Helper()
	job := &planned
	job.actions, job.dir = a, a.host.TempDir()
	a.must(os.WriteFile(job.path("event.json"), job.Payload, 0o600))
	for _, name := range []string{"output", "summary"} {
		a.must(os.WriteFile(job.path(name), nil, 0o600))
	}
	for _, name := range []string{"home", "temp", "workspace"} {
		a.must(os.Mkdir(job.path(name), 0o750))
	}
	env := slices.Concat([]string{
		"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + job.Event, "GITHUB_EVENT_PATH=" + job.path("event.json"),
		"GITHUB_REPOSITORY=" + a.repo.FullName, "GITHUB_API_URL=" + strings.TrimSuffix(a.github.APIURL, "/"),
		"GITHUB_ACTOR=" + job.Actor, "GITHUB_RUN_ATTEMPT=" + strconv.Itoa(max(job.Attempt, 1)),
		"GITHUB_OUTPUT=" + job.path("output"), "GITHUB_STEP_SUMMARY=" + job.path("summary"), "RUNNER_TEMP=" + job.path("temp"),
		"TRUEUP_TOKEN=" + a.repo.JobToken(job.Permissions), "TRUEUP_STATE=" + a.StateURL, "TRUEUP_LOCAL_ROOT=" + a.LocalRoot(a.repo),
		// A composite action passes an input that was left out as an empty variable.
		"TRUEUP_KEEPER=", "TRUEUP_APP_ID=", "TRUEUP_APP_KEY=",
	}, a.Env, job.Env)
	// A job may have to wait for its turn behind several others.
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience)
	a.host.Cleanup(cancel)
	var err error
	job.process, err = command(ctx, job.path("workspace"), job.path("home"), env, []string{"action"})
	a.must(err)
	log, err := os.Create(job.path("log"))
	a.must(err)
	defer log.Close()
	job.process.Stdout, job.process.Stderr, job.process.SysProcAttr = log, log, ownGroup()
	a.must(job.process.Start())
	a.Jobs = append(a.Jobs, job)
	return job
}

func (j *Job) path(name string) string { return filepath.Join(j.dir, name) }

func (j *Job) read(name string) string {
	content, err := os.ReadFile(j.path(name))
	j.actions.must(err)
	return string(content)
}

// LogSoFar returns what a running job has printed.
func (j *Job) LogSoFar() string { return j.read("log") }

// WaitUntil waits, while the job runs, until done reports true.
func (j *Job) WaitUntil(done func() bool) {
	j.actions.host.Helper()
	for began := time.Now(); !done(); time.Sleep(pollInterval) {
		if time.Since(began) > patience {
			j.actions.host.Fatalf("gave up waiting for the %s job:\n%s", j.Event, j.LogSoFar())
		}
	}
}

// Cancel sends the first of the runner's signals, and waits.
func (j *Job) Cancel() *Job {
	j.actions.host.Helper()
	j.actions.must(j.process.Process.Signal(os.Interrupt))
	return j.Wait()
}

// Wait returns the job once it has ended by itself, and ends the host if it broke one of the runner's limits.
func (j *Job) Wait() *Job {
	host := j.actions.host
	host.Helper()
	j.reap()
	j.Status, j.Log, j.Summary = j.process.ProcessState.ExitCode(), j.read("log"), j.read("summary")
	if j.Status != 0 && j.Status != 1 || len(j.Summary) > 1<<20 {
		host.Fatalf("the %s job ended with %s and a summary of %d bytes:\n%s", j.Event, j.process.ProcessState, len(j.Summary), j.Log)
	}
	j.Outputs = map[string]string{}
	for line := range strings.Lines(j.read("output")) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		j.Outputs[name] = value
	}
	return j
}

// Commands returns the lines of the log that the runner would obey, in either of their forms.
func (j *Job) Commands() (commands []string) {
	for _, line := range strings.FieldsFunc(j.Log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			commands = append(commands, line)
		}
	}
	return commands
}
