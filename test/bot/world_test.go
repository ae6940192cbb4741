package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

type files = fakegithub.Files

const (
	infra = "Acme/infra"
	main  = fakegithub.DefaultBranch
)

// stack returns NAME.pkl, which declares a stack of that name. Its first entry is on line 8.
func stack(name string, entries ...string) files {
	return files{name + ".pkl": fmt.Sprintf(`amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@local/fs.pkl"

forma {
  new formae.Stack { label = %q }
  new formae.Target { label = "here"; config = new fs.Config {} }
  %s
}
`, name, strings.Join(entries, "\n  "))}
}

// holding declares a file whose content is a Pkl expression.
func holding(name, expression string) string {
	return fmt.Sprintf(`new fs.File { label = %q; name = %q; content = %s }`, name, name, expression)
}

func file(name, content string) string { return holding(name, fmt.Sprintf("%q", content)) }

// world is one repository with the bot on it, and a person who has write permission.
type world struct {
	door
	t        *testing.T
	github   *fakegithub.Server
	repo     *fakegithub.Repository
	writer   *fakegithub.Person
	branches int
}

// newRepository returns a world that is yet to get its door.
func newRepository(t *testing.T, repository string) *world {
	github := fakegithub.Start(t)
	repo := github.CreateRepository(repository, files{"README.md": "infra\n"})
	return &world{t: t, github: github, repo: repo, writer: repo.AddUser("writer", fakegithub.Write)}
}

func (w *world) enter(through door) {
	w.door = through
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Log(w.Log())
		}
	})
}

// prepare returns a world whose service is yet to be started.
func prepare(t *testing.T, repository string) (*world, *rig.Service) {
	w := newRepository(t, repository)
	service := rig.NewService(t, w.github, w.repo)
	w.enter(webhookDoor{service, t})
	return w, service
}

// newServed is for scenarios that are about the service itself.
func newServed(t *testing.T, args ...string) (*world, *rig.Service) {
	t.Parallel()
	w, service := prepare(t, infra)
	service.Args = args
	service.Start()
	w.settle()
	return w, service
}

// prepareAction returns a world that has the workflows and no service.
func prepareAction(t *testing.T) (*world, *rig.Actions) {
	w := newRepository(t, infra)
	actions := rig.NewActions(t, w.github, w.repo)
	w.enter(&actionDoor{Actions: actions, t: t})
	return w, actions
}

// newWorld is for a scenario that holds through both doors, and sees that it is run through each.
// The variables are settings and secrets.
func newWorld(t *testing.T, variables ...string) *world {
	t.Parallel()
	if throughAction {
		w, actions := prepareAction(t)
		actions.Env = variables
		w.sweep()
		return w
	}
	alsoThroughAction(t)
	w, service := prepare(t, infra)
	service.Env = variables
	for _, variable := range variables {
		// The rig gives this one as a flag, which would win.
		if url, found := strings.CutPrefix(variable, "TRUEUP_STATE="); found {
			service.StateURL = url
		}
	}
	service.Start()
	w.settle()
	return w
}

// open opens a pull request, and propose also waits for its simulation.
func (w *world) open(edits ...fakegithub.Edit) int {
	w.branches++
	branch := fmt.Sprint("change-", w.branches)
	w.writer.Commit(branch, "Change", edits...)
	return w.writer.OpenPull(branch, "Change")
}

func (w *world) propose(edits ...fakegithub.Edit) int {
	pull := w.open(edits...)
	w.settle()
	return pull
}

func (w *world) amend(pull int, edits ...fakegithub.Edit) {
	w.writer.Commit(w.repo.Pull(pull).HeadBranch, "Amend", edits...)
}

func (w *world) merge(pull int) {
	w.writer.Merge(pull, fakegithub.Squash)
	w.settle()
}

// deploy takes a change through a pull request and requires that it is applied.
func (w *world) deploy(edits ...fakegithub.Edit) int {
	w.t.Helper()
	pull := w.propose(edits...)
	w.merge(pull)
	w.requireCheck(main, "success", "Applied")
	return pull
}

func (w *world) push(edits ...fakegithub.Edit) {
	w.writer.Commit(main, "Push", edits...)
	w.settle()
}

func (w *world) say(thread int, text string) {
	w.writer.Comment(thread, text)
	w.settle()
}

// unannounced runs steps whose webhooks are lost.
func (w *world) unannounced(steps func()) {
	w.github.Webhooks.Hold()
	steps()
	w.github.Webhooks.Drop()
}

// atOnce runs steps before the bot hears of any.
func (w *world) atOnce(steps func()) {
	w.github.Webhooks.Hold()
	steps()
	w.github.Webhooks.Release()
	w.settle()
}

// writesDuring counts what the bot writes to GitHub.
func (w *world) writesDuring(steps func()) int {
	before := w.github.Requests().Writes()
	steps()
	w.settle()
	return w.github.Requests().Writes() - before
}

func (w *world) byHand(name, content string) {
	require.NoError(w.t, os.WriteFile(filepath.Join(w.LocalRoot(w.repo), name), []byte(content), 0o644))
}

func (w *world) head(pull int) string { return w.repo.Pull(pull).HeadSHA }

func (w *world) statusIssue() fakegithub.Issue {
	w.t.Helper()
	issues := w.repo.Issues()
	require.Len(w.t, issues, 1)
	return issues[0]
}

// requireCheck requires that a commit has exactly one check run, with this conclusion and these words.
func (w *world) requireCheck(ref, conclusion string, words ...string) fakegithub.CheckRun {
	w.t.Helper()
	runs := w.repo.CheckRuns(ref)
	require.Len(w.t, runs, 1)
	said := runs[0].Title + "\n" + runs[0].Summary + "\n" + runs[0].Text
	require.Equal(w.t, conclusion, runs[0].Conclusion, said)
	for _, word := range words {
		require.Contains(w.t, said, word)
	}
	return runs[0]
}

// requireSaid requires these words in the bot's last comment on a thread.
func (w *world) requireSaid(thread int, words ...string) string {
	w.t.Helper()
	comments := w.repo.BotComments(thread)
	require.NotEmpty(w.t, comments)
	last := comments[len(comments)-1].Body
	for _, word := range words {
		require.Contains(w.t, last, word)
	}
	return last
}

func (w *world) requireDisk(want files) {
	w.t.Helper()
	require.Equal(w.t, want, w.Disk(w.repo))
}

// requireApplied requires these files, and that a second simulation of the default branch is empty.
func (w *world) requireApplied(want files) {
	w.t.Helper()
	w.requireDisk(want)
	w.writer.Rerequest(w.requireCheck(main, "success").ID)
	w.settle()
	w.requireCheck(main, "success", "Nothing to apply")
}
