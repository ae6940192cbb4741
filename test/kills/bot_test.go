package kills

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

const main = fakegithub.DefaultBranch

// repository is what the bot's two doors share.
type repository struct {
	w      *world
	github *fakegithub.Server
	repo   *fakegithub.Repository
	writer *fakegithub.Person
	// settle works on every event so far.
	settle func()
	// pull is the newest pull request, and opened counts them.
	pull, opened int
	unmerged     bool
}

func newRepository(w *world) *repository {
	r := &repository{w: w, github: fakegithub.Start(w.t)}
	r.repo = r.github.CreateRepository("acme/infra", files{"README.md": "infra\n"})
	r.writer = r.repo.AddUser("writer", fakegithub.Write)
	return r
}

func (r *repository) first(code files) {
	r.writer.Commit(main, "Start", code)
	r.settle()
	r.writer.Comment(r.repo.Issues()[0].Number, "/apply")
	r.settle()
	require.Empty(r.w.t, r.faultsOfCheck())
}

func (r *repository) open(code files) {
	r.opened++
	branch := fmt.Sprint("change-", r.opened)
	r.writer.Commit(branch, "Change", code)
	r.pull, r.unmerged = r.writer.OpenPull(branch, "Change"), true
}

func (r *repository) approve(code files) {
	r.open(code)
	r.settle()
}

// mergeIfOpen reports whether there was anything to merge.
func (r *repository) mergeIfOpen() bool {
	if !r.unmerged {
		return false
	}
	r.writer.Merge(r.pull, fakegithub.Squash)
	r.unmerged = false
	return true
}

func (r *repository) leftToAPerson() []string {
	faults := append(r.faultsOfCheck(), r.faultsOfReport(r.pull)...)
	if pulls := r.repo.Pulls(); len(pulls) != r.opened {
		faults = append(faults, fmt.Sprintf("the bot opened a pull request: %+v", pulls))
	}
	return faults
}

func (r *repository) faultsOfCheck() []string {
	if runs := r.repo.CheckRuns(main); len(runs) != 1 || runs[0].Conclusion != "success" || !strings.Contains(runs[0].Title, "Applied") {
		return []string{fmt.Sprintf("the head's checks are %+v", runs)}
	}
	return nil
}

// faultsOfReport expects the simulation, and one report.
func (r *repository) faultsOfReport(pull int) []string {
	if comments := r.repo.BotComments(pull); len(comments) != 2 || !strings.Contains(comments[1].Body, "Applied") {
		return []string{fmt.Sprintf("the comments on #%d are %+v", pull, comments)}
	}
	return nil
}

type actionDoor struct {
	*repository
	actions *rig.Actions
	job     *rig.Job
}

func newActionDoor(w *world) door {
	d := &actionDoor{repository: newRepository(w)}
	d.actions = rig.NewActions(w.t, d.github, d.repo)
	d.actions.StateURL, w.localRoot = w.urlOf(w.prefix), d.actions.LocalRoot(d.repo)
	d.setVariables(w.env...)
	d.setVariables("GITHUB_API_URL=" + w.gates.before(w.t, strings.TrimSuffix(d.github.APIURL, "/")))
	d.settle = func() { d.actions.Settle() }
	return d
}

// start leaves a killed job's work to the schedule, which is the one job that comes without anybody's doing.
func (d *actionDoor) start() *os.Process {
	next := d.actions.Schedule()
	if d.mergeIfOpen() {
		next = d.pushJob()
	}
	d.job = d.actions.Start(next)
	return d.job.Process()
}

// pushJob returns the job of a merge. The one for the closing of its pull request applies nothing, and is left out.
func (d *actionDoor) pushJob() rig.Job {
	jobs := d.actions.Take()
	return jobs[slices.IndexFunc(jobs, func(job rig.Job) bool { return job.Event == "push" })]
}

func (d *actionDoor) wait() bool { return d.job.WaitUnlessKilled() }

func (d *actionDoor) setAside() func() {
	job := d.job
	return func() { job.Wait() }
}

func (d *actionDoor) leftToAPerson() []string {
	faults := d.repository.leftToAPerson()
	if d.job.Status != 0 {
		faults = append(faults, "the job failed")
	}
	return faults
}

func (d *actionDoor) setVariables(variables ...string) {
	d.actions.Env = append(d.actions.Env, variables...)
}

func (d *actionDoor) printed() string { return d.actions.Log() }

type serviceDoor struct {
	*repository
	service *rig.Service
}

func newServiceDoor(w *world) door {
	d := &serviceDoor{repository: newRepository(w)}
	d.service = rig.NewService(w.t, d.github, d.repo)
	d.service.StateURL, w.localRoot = w.urlOf(w.prefix), d.service.LocalRoot(d.repo)
	w.prefix = path.Join(w.prefix, strconv.FormatInt(d.repo.ID, 10))
	d.service.Args = []string{"--github-url", w.gates.before(w.t, d.github.APIURL)}
	d.setVariables(w.env...)
	d.settle = func() {
		d.keepRunning()
		d.service.Settle()
	}
	return d
}

func (d *serviceDoor) keepRunning() {
	if d.service.Process() == nil {
		d.service.Start()
	}
}

func (d *serviceDoor) start() *os.Process {
	d.keepRunning()
	d.mergeIfOpen()
	return d.service.Process()
}

func (d *serviceDoor) wait() bool { return d.service.SettleUnlessKilled() }

func (d *serviceDoor) setAside() func() {
	aside := d.service
	d.service = aside.Replica()
	return aside.Settle
}

func (d *serviceDoor) setVariables(variables ...string) {
	if d.service.Process() != nil {
		d.service.Stop()
	}
	d.service.Env = append(d.service.Env, variables...)
}

func (d *serviceDoor) printed() string { return d.service.Log() }
