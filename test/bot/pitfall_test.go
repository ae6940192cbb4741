package bot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestAMergeWhoseRunWasDroppedIsAppliedWithTheNext(t *testing.T) {
	w := newWorld(t)
	dropped, next := w.propose(stack("app", file("a", "1"))), w.propose(stack("db", file("d", "1")))
	w.unannounced(func() { w.writer.Merge(dropped, fakegithub.Squash) })
	w.merge(next)
	for _, pull := range []int{dropped, next} {
		require.Len(t, w.repo.BotComments(pull), 2)
		w.requireSaid(pull, "Applied: 1 created")
	}
	w.requireApplied(files{"a": "1", "d": "1"})
}

func TestAPlanThatDiffersOnlyInWordingOrOrderIsApplied(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", fromText("a", "left"), fromText("b", "left")), files{"left.txt": "1", "right.txt": ""})
	pull := w.propose(files{"left.txt": "2"})
	w.atOnce(func() {
		w.writer.Commit(main, "Tidy", stack("app", "// The order is new.", holding("b", `read("left.txt").text`), fromText("a", "left + right")))
		w.writer.Merge(pull, fakegithub.Squash)
	})
	w.requireSaid(pull, "Applied: 2 updated")
	w.requireApplied(files{"a": "2", "b": "2"})
}

// manyFiles declares files whose plan takes about 300 characters each.
func manyFiles(count int) string {
	return fmt.Sprintf(`for (n in IntSeq(1, %d)) { new fs.File { label = "f\(n)"; name = "\(n)"; content = "\(n)-" + "x".repeat(150) } }`, count)
}

func TestAPlanThatIsTooLongGetsOneCommentWithTheLossesFirst(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("zz-deleted", "1"), file("zz-moved", "1")))
	pull := w.propose(stack("app", manyFiles(600), `new fs.File { label = "zz-moved"; name = "elsewhere"; content = "1" }`))
	require.Len(t, w.repo.BotComments(pull), 1)
	said := w.requireSaid(pull, "600 to create", "more changes", "too long to show in full", "trueup simulate")
	lead, _, _ := strings.Cut(said, "<details")
	require.Contains(t, lead, "**Delete** `app/Local::FS::File/zz-deleted`")
	require.Contains(t, lead, "**Replace** `app/Local::FS::File/zz-moved`")
	w.requireCheck(w.head(pull), "success")
}

func TestMissingCloudCredentialsFailTheCheck(t *testing.T) {
	w, cloud := newAWSWorld(t)
	w.setVariables(append(cloud.Env(), "AWS_PROFILE=never-set-up")...)
	pull := w.propose(onAWS(`region = "us-east-1"`, "retentionInDays = 14"))
	w.requireCheck(w.head(pull), "failure", "never-set-up")
}
