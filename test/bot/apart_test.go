package bot

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// unreadable puts a folder where a file was, and returns the function that brings the file back.
func (w *world) unreadable(name string) (mend func()) {
	path, aside := filepath.Join(w.LocalRoot(w.repo), name), filepath.Join(w.LocalRoot(w.repo), "aside")
	require.NoError(w.t, os.Rename(path, aside))
	require.NoError(w.t, os.Mkdir(path, 0o750))
	return func() {
		require.NoError(w.t, os.Remove(path))
		require.NoError(w.t, os.Rename(aside, path))
	}
}

func TestAStackThatCannotBeReadStopsOnlyItselfAndThoseThatFollowIt(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("dev", "1"), tier("prod", "1"), tier("other", "1"), ruled(`stacks { ["prod"] { follows { "dev" } } }`))
	pull := w.propose(tier("dev", "2"), tier("prod", "2"), tier("other", "2"))
	mend := w.unreadable("dev")
	w.merge(pull)
	w.requireSaid(pull, "2 stacks held, 1 applied", "Why `dev` could not be simulated", "it is waiting for `dev`")
	w.requireCheck(main, "failure", "reading dev/")
	require.Equal(t, files{"aside": "1", "prod": "1", "other": "2"}, w.Disk(w.repo))
	require.Zero(t, w.writesDuring(w.sweep))

	mend()
	w.sweep()
	w.requireSaid(pull, "Applied: 2 updated")
	w.requireApplied(files{"dev": "2", "prod": "2", "other": "2"})
}

func TestADecisionOutlastsAStackThatCannotBeRead(t *testing.T) {
	w := newWorld(t)
	pull := w.stopped()
	w.say(pull, "/revert")
	mend := w.unreadable("a")
	w.merge(pull)
	w.requireSaid(pull, "could not be simulated")
	mend()
	w.sweep()
	w.requireApplied(files{"a": "1", "b c": "1", "n": "1"})
}

func TestAnApplyThatAnswersAFaultConfirmsNoPlan(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("app", "1"))
	mend := w.unreadable("app")
	w.push(tier("app", "2"))
	mend()
	w.say(w.statusIssue().Number, "/apply")
	w.requireSaid(w.statusIssue().Number, "pushed without a pull request")
	w.requireDisk(files{"app": "1"})
	w.say(w.statusIssue().Number, "/apply")
	w.requireApplied(files{"app": "2"})
}

func TestARefusedChangeStopsOnlyItsStack(t *testing.T) {
	w := newWorld(t)
	guarded := stack("db", `new fs.File { label = "g"; name = "g"; content = "1"; protect = true }`)
	w.deploy(guarded, tier("app", "1"))
	reviewed, refused := w.propose(tier("app", "2")), w.propose(stack("db"))
	w.atOnce(func() {
		w.writer.Merge(refused, fakegithub.Squash)
		w.writer.Merge(reviewed, fakegithub.Squash)
	})
	w.requireSaid(reviewed, "Applied: 1 updated")
	w.requireSaid(refused, "protected")
	w.requireCheck(main, "failure", "protected")
	w.merge(w.propose(guarded))
	w.requireApplied(files{"g": "1", "app": "2"})
}

func TestAnApplyThatCannotStartStopsOnlyItsStack(t *testing.T) {
	w, service := prepare(t, infra)
	useBucket(t, service)
	service.Env = append(service.Env, "TRUEUP_SECRET_KEY=hush-hush-hush")
	service.Start()
	first := w.propose(tier("app", "1"))
	w.merge(first)
	w.say(first, "/apply")

	// Remote state with no keeper takes no secret.
	pull := w.propose(tier("app", "2"), stack("db", holding("key", `formae.secret("KEY")`)))
	w.merge(pull)
	w.requireSaid(pull, "Apply failed in 1 stack", "keeper", "`app` | ✅ applied")
	w.requireDisk(files{"app": "2"})
}

func TestAStackThatFailsAloneIsNotTriedAgainForOneThatUsesIt(t *testing.T) {
	w, service := prepare(t, infra)
	useBucket(t, service)
	service.Env = append(service.Env, "TRUEUP_SECRET_KEY=hush-hush-hush")
	service.Start()
	const folder = `new fs.Directory { label = "home"; name = "home"; stack = "base" }`
	first := w.propose(stack("base", folder))
	w.merge(first)
	w.say(first, "/apply")

	// The refusal of db parts the stacks, and the run of base then outdates the plan of web.
	pull := w.propose(stack("base", folder, file("b", "1")), stack("db", holding("key", `formae.secret("KEY")`)),
		stack("web", `new fs.File { label = "p"; name = "p"; content = "1"; directory = `+folder+`.res.path }`))
	w.byHand("b", "in the way")
	w.merge(pull)
	w.requireDisk(files{"b": "in the way", "home/p": "1"})
	require.Contains(t, w.repo.BotComments(pull)[1].Body, "Apply failed in 2 stacks")
	w.requireSaid(pull, "Applied: 1 created")
	w.requireCheck(main, "failure")
}
