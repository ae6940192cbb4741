package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// pipeline has prod follow staging, and staging follow dev.
func pipeline(prod string) files {
	return ruled(`stacks {`, `["staging"] { follows { "dev" } }`, `["prod"] { follows { "staging" }; `+prod+` }`, `}`)
}

func TestOneMergeAppliesALineInWavesAndReportsOnce(t *testing.T) {
	w := newWorld(t)
	const folder = `new fs.Directory { label = "home"; name = "home"; stack = "dev" }`
	pull := w.propose(pipeline(""), stack("dev", folder), tier("staging", "1"),
		stack("prod", `new fs.File { label = "p"; name = "p"; content = "1"; directory = `+folder+`.res.path }`))
	w.requireSaid(pull, "`prod`: It follows `staging`")
	w.merge(pull)
	w.requireSaid(pull, "Applied: 3 created")
	require.Len(t, w.repo.BotComments(pull), 2)
	w.requireApplied(files{"staging": "1", "home/p": "1"})
}

func TestAFailureStopsItsLineWhichGoesOnByItselfAfterTheRetry(t *testing.T) {
	w := newWorld(t)
	w.deploy(tier("staging", "1"))
	rules := ruled(`stacks { ["staging"] { follows { "dev" } }; ["prod"] { follows { "staging" } }; ["web"] { follows { "db" } } }`)
	pull := w.propose(rules, tier("dev", "1"), tier("prod", "1"), tier("db", "1"), tier("web", "1"))
	w.byHand("dev", "in the way")
	w.merge(pull)
	w.requireCheck(main, "failure", "`prod`: it is waiting for `dev`")
	w.requireDisk(files{"dev": "in the way", "staging": "1", "db": "1", "web": "1"})

	w.say(pull, "/apply prod")
	require.NoError(t, os.Remove(filepath.Join(w.LocalRoot(w.repo), "dev")))
	w.sweep()
	w.requireDisk(files{"staging": "1", "db": "1", "web": "1"})

	w.say(pull, "/apply dev")
	w.requireSaid(pull, "Applied: 2 created")
	w.requireApplied(files{"dev": "1", "staging": "1", "prod": "1", "db": "1", "web": "1"})
}

func TestAStackThatAlwaysWaitsNeedsAnApplyForEachMerge(t *testing.T) {
	w := newWorld(t)
	for _, content := range []string{"1", "2"} {
		pull := w.propose(pipeline("waitsForApply = true"), tier("dev", content), tier("staging", content), tier("prod", content))
		w.requireSaid(pull, "`prod`: It waits for `/apply`")
		w.merge(pull)
		w.requireSaid(pull, "1 stack held, 2 applied", "always waits for `/apply`")
		require.NotEqual(t, content, w.Disk(w.repo)["prod"])
		w.say(pull, "/apply")
		w.requireApplied(files{"dev": content, "staging": content, "prod": content})
	}
}

func TestAConfirmationWaitsInLineForAsLongAsItsCommentCounts(t *testing.T) {
	w := newWorld(t)
	w.push(pipeline(""), tier("dev", "1"), tier("staging", "1"), tier("prod", "1"))
	status := w.statusIssue().Number
	w.say(status, "/apply staging")
	w.requireSaid(status, "`staging`: it is waiting for `dev`")
	withdrawn := w.writer.Comment(status, "/apply prod")
	w.settle()
	w.writer.DeleteComment(withdrawn)

	w.say(status, "/apply dev")
	w.requireDisk(files{"dev": "1", "staging": "1"})
	w.say(status, "/apply")
	w.requireApplied(files{"dev": "1", "staging": "1", "prod": "1"})
}

func TestStacksThatCannotGoInOrderGoTogetherOnceConfirmed(t *testing.T) {
	w := newWorld(t)
	const folder = `new fs.Directory { label = "home"; name = "home"; stack = "dev" }`
	w.deploy(pipeline(""), stack("dev", folder), tier("staging", "1"),
		stack("prod", `new fs.File { label = "p"; name = "p"; content = "1"; directory = `+folder+`.res.path }`))
	pull := w.propose(stack("dev"), stack("prod"))
	w.requireSaid(pull, "confirm that they go together")
	w.merge(pull)
	w.requireSaid(pull, "2 stacks held", "confirm that they go together")
	w.say(pull, "/apply")
	w.requireApplied(files{"staging": "1"})
}

func TestAKillInALaterWaveResumes(t *testing.T) {
	w, service := newServed(t)
	want := files{"dev": "1", "prod": "1"}
	for n := range 200 {
		want[strconv.Itoa(n)] = "x"
	}
	pull := w.propose(pipeline(""), tier("dev", "1"), tier("prod", "1"), stack("staging",
		fmt.Sprintf(`for (n in IntSeq(0, %d)) { new fs.File { label = "f\(n)"; name = "\(n)"; content = "x" } }`, len(want)-3)))
	w.writer.Merge(pull, fakegithub.Squash)
	// The first kill comes about when the first wave ends, and the second within the next.
	for least := 1; least <= 2; least++ {
		service.WaitUntil("the line has moved on", func() bool {
			made, _ := os.ReadDir(w.LocalRoot(w.repo))
			return len(made) >= least
		})
		service.Kill()
		service.Start()
	}
	w.settle()
	w.requireSaid(pull, "Applied", "`dev`", "`staging`", "`prod`")
	w.requireApplied(want)
}
