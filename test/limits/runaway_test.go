package limits

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

var endless = forma(holding(`IntSeq(0, 9000000000000).fold("", (text, _) -> text)`))

func TestEndlessPullRequestsStallNoMergeAndNoOtherRepository(t *testing.T) {
	// With this limit none of them ends by itself, so whatever waited for one would never finish.
	busy, other := serve(t, "TRUEUP_EVAL_TIMEOUT=1h")
	ready := busy.propose("success", "1 to create", files{"ready.pkl": forma(holding(`"1"`))["app.pkl"]})
	var runaways []int
	for i := range 6 {
		runaways = append(runaways, busy.open(endless, files{"number": strconv.Itoa(i)}))
	}
	running := func() (count int) {
		for _, pull := range runaways {
			for _, run := range busy.CheckRuns(busy.Pull(pull).HeadSHA) {
				require.False(t, run.Completed())
				count++
			}
		}
		return count
	}
	busy.service.WaitUntil("four are running", func() bool { return running() >= 4 })

	other.merge(other.propose("success", "1 to create", forma(holding(`"2"`))))
	busy.merge(ready)
	require.Equal(t, 4, running())

	for _, pull := range runaways {
		busy.writer.Close(pull)
	}
	busy.service.Settle()
}

func TestPklThatNeverEndsFailsItsCheck(t *testing.T) {
	repo, _ := serve(t, "TRUEUP_EVAL_TIMEOUT=1s")
	repo.propose("failure", "time limit of `1s`", endless)
	repo.writer.Commit(fakegithub.DefaultBranch, "Push", endless)
	repo.awaitCheck(fakegithub.DefaultBranch, "failure", "time limit of `1s`")
}

func TestAMemoryHogFailsItsCheckAndTheServiceGoesOn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	pkl, err := rig.Pkl()
	require.NoError(t, err)
	// The wrapper notes the limit that it was given, and lowers it to spare the machine.
	given := filepath.Join(t.TempDir(), "given")
	greedy, other := serve(t, "PKL_EXEC="+wrap(t, pkl, `[ "$1" = server ] && ulimit -d >>'`+given+`'; ulimit -d 400000`))
	hog := greedy.open(forma(holding(`IntSeq(0, 9000).map((it) -> "\(it)".repeat(1000000)).last`)))
	other.merge(other.propose("success", "1 to create", forma(holding(`"1"`))))
	greedy.awaitCheck(greedy.Pull(hog).HeadSHA, "failure", "memory limit of 4096 MiB")

	limits, err := os.ReadFile(given)
	require.NoError(t, err)
	require.Subset(t, []string{"4194304"}, strings.Fields(string(limits)))
}
