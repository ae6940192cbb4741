package bot

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestAStacksHistoryNamesOnlyItsOwnPullRequests(t *testing.T) {
	w, service := newServed(t)
	first, second := w.propose(tier("app", "1")), w.propose(tier("db", "1"))
	other := w.repo.AddUser("other", fakegithub.Write)
	w.atOnce(func() {
		w.writer.Merge(first, fakegithub.Squash)
		other.Merge(second, fakegithub.Squash)
	})
	w.requireApplied(files{"app": "1", "db": "1"})

	contents, err := openState(w, service).Load(t.Context())
	require.NoError(t, err)
	head := contents.Stacks["app"].LastCommit
	require.Equal(t, model.Origin{Commit: head, PullRequests: []int{first}, Actor: "writer"}, contents.Stacks["app"].Applied.Origin)
	require.Equal(t, model.Origin{Commit: head, PullRequests: []int{second}, Actor: "other"}, contents.Stacks["db"].Applied.Origin)
}

func TestAReviewThatALaterMergeTookBackApprovesNoPush(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("prod", file("app", "1"), file("db", "1")))
	w.push(ruled(`freeze { reason = "Audit" }`))
	w.merge(w.propose(stack("prod", file("app", "2"))))
	w.merge(w.propose(stack("prod", file("app", "2"), file("db", "1"))))

	w.push(ruled(), stack("prod", file("app", "2")))
	w.requireDisk(files{"app": "1", "db": "1"})
	w.requireCheck(main, "action_required", "without a pull request")
}

func TestAConfirmationThatALaterMergeTookBackIsNotUsedAgain(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("dev", "1"), stack("prod", file("app", "1"), file("db", "1")))
	w.push(ruled(`stacks { ["dev"] { waitsForApply = true }; ["prod"] { follows { "dev" }; waitsForApply = true } }`))
	pull := w.propose(tier("dev", "2"), stack("prod", file("app", "2")))
	w.merge(pull)
	w.say(pull, "/apply prod")
	w.merge(w.propose(stack("prod", file("app", "2"), file("db", "1"))))
	again := w.propose(stack("prod", file("app", "2")))
	w.merge(again)

	w.say(pull, "/apply dev")
	w.requireDisk(files{"dev": "2", "app": "1", "db": "1"})
	w.say(again, "/apply")
	w.requireApplied(files{"dev": "2", "app": "2"})
}

// movedOut declares the file db in the stack sandbox, taken from prod.
func movedOut(content string) files {
	return stack("sandbox", strings.Replace(file("db", content), " }", `; alias = "prod/Local::FS::File/db" }`, 1))
}

func TestAMoveOutOfAStackNeedsTheRightToCommandThatStack(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("prod", file("db", "1")))
	w.push(ruled(`stacks { ["prod"] { commands { apply { permission = "admin" } } } }`), stack("prod"), movedOut("2"))
	status := w.statusIssue().Number
	w.say(status, "/apply sandbox")
	w.requireDisk(files{"db": "1"})

	w.admin().Comment(status, "/apply prod")
	w.settle()
	w.requireApplied(files{"db": "2"})
}

func TestAReviewedMoveBetweenStacksIsApplied(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("prod", file("db", "1")))
	w.deploy(stack("prod"), movedOut("2"))
	w.requireApplied(files{"db": "2"})
}

func TestAMissingSecretStopsOnlyItsOwnStack(t *testing.T) {
	w := newWorld(t)
	const folder = `new fs.Directory { label = "home"; name = "home"; stack = "db" }`
	pull := w.propose(tier("app", "1"), stack("db", folder, holding("db", `formae.secret("LATE")`)),
		stack("web", `new fs.File { label = "p"; name = "p"; content = "1"; directory = `+folder+`.res.path }`))
	w.merge(pull)
	w.requireSaid(pull, "Apply failed in 2 stacks", "the secret LATE has no value", "not tried")
	w.requireDisk(files{"app": "1"})

	w.setVariables("TRUEUP_SECRET_LATE=hunter2")
	w.say(pull, "/apply")
	w.requireApplied(files{"app": "1", "db": "hunter2", "home/p": "1"})
}

func TestRulesCountHoweverTheyWereSaved(t *testing.T) {
	w, _ := newServed(t)
	saved := "\ufeff" + strings.ReplaceAll(ruled(`// Release`, `freeze { reason = "Audit" }`)["trueup.pkl"], "\n", "\r\n")
	w.merge(w.propose(files{"Trueup.pkl": saved}, tier("prod", "1")))
	w.requireCheck(main, "action_required", "Audit")

	emptied := w.propose(files{"Trueup.pkl": ""})
	w.requireCheck(w.head(emptied), "failure", "Trueup.pkl:1", "holds none")
	require.NoFileExists(t, filepath.Join(w.LocalRoot(w.repo), "prod"))
}
