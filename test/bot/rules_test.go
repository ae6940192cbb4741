package bot

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// ruled returns trueup.pkl. The first of its lines is line 2.
func ruled(lines ...string) files {
	return files{"trueup.pkl": "amends \"@formae/rules.pkl\"\n" + strings.Join(lines, "\n") + "\n"}
}

// tier is a stack with one file of its own name.
func tier(name, content string) files { return stack(name, file(name, content)) }

func TestAFreezeStopsEveryChangeUntilAMergeLiftsIt(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("dev", "1"), tier("prod", "1"))
	pull := w.propose(tier("dev", "2"), tier("prod", "2"))
	w.merge(w.propose(ruled(`freeze { reason = "Release week"; stacks { "prod" } }`)))
	w.requireCheck(w.head(pull), "success", "`prod`: 🧊 changes are frozen (Release week)")

	w.admin().Comment(pull, "/patch")
	w.settle()
	w.requireSaid(pull, "`/patch` was refused", "Release week")
	w.requireDisk(files{"dev": "1", "prod": "1"})

	w.merge(pull)
	w.requireCheck(main, "action_required", "Release week")
	w.say(pull, "/apply prod")
	w.requireSaid(pull, "`/apply` was refused", "Release week")

	// Before it merges, a pull request that lifts the freeze gains nothing.
	thaw := w.propose(ruled(), stack("prod", file("prod", "2"), file("extra", "1")))
	w.requireSaid(thaw, "lifts the freeze (Release week)")
	w.admin().Comment(thaw, "/patch")
	w.settle()
	w.requireSaid(thaw, "`/patch` was refused", "Release week")
	w.requireDisk(files{"dev": "2", "prod": "1"})

	w.amend(thaw, tier("prod", "2"))
	w.settle()
	w.merge(thaw)
	w.requireSaid(pull, "Applied: 1 updated")
	w.requireApplied(files{"dev": "2", "prod": "2"})
}

func TestLiftingAFreezeReleasesNothingUnreviewed(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("prod", "1"))
	w.push(ruled(`freeze { reason = "Audit" }`), tier("prod", "pushed"))
	w.merge(w.propose(fakegithub.Remove("trueup.pkl")))
	w.requireCheck(main, "action_required", "pushed without a pull request")
	w.requireDisk(files{"prod": "1"})
}

func TestAFreezeStopsAutoReconcile(t *testing.T) {
	w := newWorld(t)
	policed := tier("app", "1")
	policed["app.pkl"] = strings.Replace(policed["app.pkl"], `Stack { label = "app" }`, `Stack { label = "app"; autoReconcile = true }`, 1)
	w.deploy(policed)
	w.push(ruled(`freeze { reason = "Audit" }`))
	w.byHand("app", "by hand")
	w.CheckDrift()
	w.settle()
	w.requireDisk(files{"app": "by hand"})
	require.Contains(t, w.statusIssue().Body, "In every stack, changes are frozen (Audit)")

	w.push(ruled())
	w.requireDisk(files{"app": "1"})
}

func TestAPullRequestThatBreaksTheRulesFailsWithThePlace(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("prod", "1"))
	pull := w.propose(ruled(``, `stacks { ["prod"] { waitForApply = true } }`))
	w.requireCheck(w.head(pull), "failure", "trueup.pkl:3", "waitsForApply")
	w.amend(pull, ruled(`stacks { ["Prod"] { waitsForApply = true } }`))
	w.settle()
	w.requireCheck(w.head(pull), "failure", "trueup.pkl:2", "no forma declares", "Did you mean")
}

func TestBrokenRulesStopEverythingUntilAPullRequestMendsThem(t *testing.T) {
	for name, broken := range map[string]files{"syntax": ruled(`stacks {`), "typo": ruled(`stacks { ["prd"] {} }`)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.deploy(tier("prod", "1"))
			reviewed := w.propose(tier("prod", "2"))
			w.atOnce(func() {
				w.writer.Commit(main, "Break", broken)
				w.writer.Merge(reviewed, fakegithub.Squash)
			})
			w.requireCheck(main, "failure", "trueup.pkl")
			w.say(reviewed, "/apply")
			w.requireSaid(reviewed, "trueup.pkl")

			mend := w.propose(ruled(), stack("prod", file("prod", "2"), file("extra", "1")))
			w.admin().Comment(mend, "/patch")
			w.settle()
			require.Contains(t, w.requireSaid(mend, "trueup.pkl"), "`/patch`")
			w.requireDisk(files{"prod": "1"})

			w.amend(mend, tier("prod", "2"))
			w.settle()
			w.requireCheck(w.head(mend), "success", "The rules change")
			w.merge(mend)
			w.requireApplied(files{"prod": "2"})
		})
	}
}

func TestANewListOfFilesCountsOnlyAfterItsMergeAndIsNotReviewed(t *testing.T) {
	w := newWorld(t)
	w.push(ruled(`files { "*.pkl"; "!{draft,broken}.pkl" }`))
	w.deploy(tier("app", "1"), tier("draft", "1"), files{"broken.pkl": "amends \"@formae/forma.pkl\"\nforma {"})
	w.requireDisk(files{"app": "1"})

	pull := w.propose(ruled(`files { "!broken.pkl" }`))
	require.NotContains(t, w.requireSaid(pull, "changes which files are formae"), "to create")
	w.admin().Comment(pull, "/patch")
	w.settle()
	w.merge(pull)
	w.requireSaid(pull, "held", "1 to create")
	w.requireDisk(files{"app": "1"})
	w.say(pull, "/apply")
	w.requireApplied(files{"app": "1", "draft": "1"})
}
