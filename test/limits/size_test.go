package limits

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

func TestFiftyThousandResourcesAndLargeValuesFit(t *testing.T) {
	project := rig.NewProject(t)
	project.Write("app.pkl", forma(
		`for (i in IntSeq(1, 50000)) { new File { name = "small-\(i)"; content = "\(i)" } }`,
		`for (i in IntSeq(1, 10)) { new File { name = "large-\(i)"; content = "x".repeat(1024).repeat(1024) } }`,
	)["app.pkl"])
	require.True(t, strings.Contains(project.MustRun("simulate", "--eval-timeout", "1h").Stdout, "50,010 to create"))
}

func TestEachRefusalEndsInACheck(t *testing.T) {
	repo, _ := serve(t)
	doubling := []string{`local f0 = new File { name = "0"; content = "x".repeat(1024).repeat(1024) }`, "f0"}
	for i := 1; i < 40; i++ {
		doubling = append(doubling, fmt.Sprintf(`local f%d = new File { name = "%[1]d"; content = f%d.res.content + f%[2]d.res.content }`, i, i-1), fmt.Sprint("f", i))
	}
	repo.propose("failure", "limit of 512 MiB in all", forma(doubling...))

	// Python's pickles have the extension of a forma, and can be of any size.
	pickle := files{"model.pkl": strings.Repeat("\x80", 65<<20)}
	pull := repo.propose("success", "1 to create", pickle, forma(holding(`"1"`)))
	head := repo.writer.Commit(repo.Pull(pull).HeadBranch, "Read it", forma(holding(`read("model.pkl").base64`)))
	repo.awaitCheck(head, "failure", "larger than the limit of 64 MiB")
}

func TestAFetchThatIsTooLargeFailsItsCheckAndIsNotRepeated(t *testing.T) {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	// The wrapper lowers the bound that each fetch is given, to half a megabyte.
	calls := filepath.Join(t.TempDir(), "calls")
	wrapper := wrap(t, git, `case "$*" in *" fetch "*) echo "$(ulimit -f) $*" >>'`+calls+`'; ulimit -f 1024; esac`)
	repo, _ := serve(t, "PATH="+filepath.Dir(wrapper)+string(os.PathListSeparator)+os.Getenv("PATH"))
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	repo.MakePublic()
	fork := repo.AddUser("stranger", fakegithub.None).Fork()
	head := fork.Commit("topic", "Change", files{"noise": string(noise)})
	pull := fork.OpenPull("topic", "Change")
	fetches := func() (lines []string) {
		repo.service.Settle()
		text, err := os.ReadFile(calls)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "refs/pull/") {
				lines = append(lines, strings.Fields(line)[0])
			}
		}
		return lines
	}
	require.Empty(t, fetches(), "a fork is not fetched until a writer asks")

	repo.writer.Comment(pull, "/simulate "+head)
	repo.service.Settle()
	repo.awaitCheck(head, "failure", "larger than the limit of 1024 MiB")
	repo.service.Stop()
	repo.service.Start()
	require.Equal(t, []string{fmt.Sprint(1 << 30 / 512)}, fetches())

	repo.writer.Commit(fakegithub.DefaultBranch, "Push", files{"noise": string(noise)})
	repo.awaitCheck(fakegithub.DefaultBranch, "failure", "larger than the limit of 16384 MiB")
}
