package bot

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// stopped deploys a and "b c", changes both by hand, and returns a pull request that adds n.
func (w *world) stopped() int {
	w.t.Helper()
	w.deploy(stack("app", file("a", "1"), file("b c", "1")))
	w.byHand("a", "hand a")
	w.byHand("b c", "hand b")
	pull := w.propose(stack("app", file("a", "1"), file("b c", "1"), file("n", "1")))
	w.requireCheck(w.head(pull), "action_required", "Drift stops 1 stack")
	return pull
}

// pullsOfTheBot returns the open drift pull requests.
func (w *world) pullsOfTheBot() (numbers []int) {
	for _, pull := range w.repo.Pulls() {
		if pull.Open && isBot(pull.Author) {
			numbers = append(numbers, pull.Number)
		}
	}
	return numbers
}

func (w *world) requireDriftPull() int {
	w.t.Helper()
	numbers := w.pullsOfTheBot()
	require.Len(w.t, numbers, 1)
	return numbers[0]
}

// logsIn returns every object of the stacks' logs in a file bucket.
func logsIn(t *testing.T, folder string) files {
	found := files{}
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(filepath.ToSlash(path), "/stacks/") {
			return err
		}
		content, err := os.ReadFile(path)
		found[path] = string(content)
		return err
	}))
	require.NotEmpty(t, found)
	return found
}

func TestOneChangeIsAbsorbedAndOneRevertedInAnOrdinaryPullRequest(t *testing.T) {
	folder := t.TempDir()
	w := newWorld(t, "TRUEUP_STATE=file://"+folder)
	pull := w.stopped()
	logs := logsIn(t, folder)

	table := w.requireSaid(pull, "| `Content` | `\"1\"` | `\"hand a\"` |")
	w.say(pull, regexp.MustCompile("`(/absorb [0-9a-f]+)`").FindStringSubmatch(table)[1])
	w.requireSaid(pull, "1 change to absorb", "pushed the edit")
	require.Equal(t, stack("app", file("a", "hand a"), file("b c", "1"), file("n", "1"))["app.pkl"], w.repo.Files(w.head(pull))["app.pkl"])
	w.requireCheck(w.head(pull), "action_required", "absorbed: the code matches")

	w.say(pull, "/revert a")
	w.requireSaid(pull, "already has the live value")
	w.say(pull, "\r\n /REVERT  B c \r\n")
	w.requireSaid(pull, "1 change to revert")
	w.requireCheck(w.head(pull), "success", "**reverted**", "1 to create, 1 to update")
	for _, comment := range w.repo.Comments(pull) {
		if comment.Author == w.writer.Login {
			require.Equal(t, []string{"eyes"}, comment.Reactions)
		}
	}
	require.Equal(t, logs, logsIn(t, folder), "nothing is recorded before the merge")
	w.requireDisk(files{"a": "hand a", "b c": "hand b"})

	w.merge(pull)
	w.requireApplied(files{"a": "hand a", "b c": "1", "n": "1"})
}

func TestADecisionThatCannotBeUnderstoodDecidesNothing(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePublic()
	pull := w.stopped()
	for command, answer := range map[string]string{
		"/absrob":                               "Did you mean `/absorb`?",
		"/revert a @everyone":                   "`@everyone` is not the id",
		"/revert ``":                            "You can choose from",
		"/absorb" + strings.Repeat(" all", 101): "at most 100 words",
		"/help":                                 "`/revert [SEL...]`",
	} {
		w.say(pull, command)
		w.requireSaid(pull, answer)
	}
	require.Zero(t, w.writesDuring(func() {
		w.writer.Comment(pull, "/lgtm")
		w.writer.Comment(pull, "> /revert")
		w.repo.AddUser("stranger", fakegithub.None).Comment(pull, "/revert")
	}))
	w.requireCheck(w.head(pull), "action_required")

	w.writer.Close(pull)
	w.say(pull, "/revert")
	w.requireSaid(pull, "only while a pull request into the default branch is open")
}

func TestADecisionCoversOnlyTheValueThatWasShownBeforeIt(t *testing.T) {
	w := newWorld(t)
	pull := w.stopped()

	// This one is read late, when a value has been shown that its author never saw.
	w.unannounced(func() { w.writer.Comment(pull, "/revert") })
	w.byHand("a", "moved")
	w.amend(pull, files{"README.md": "more\n"})
	w.settle()
	w.sweep()
	w.requireSaid(pull, "1 change to revert", "b c")
	w.requireCheck(w.head(pull), "action_required", "moved")

	w.byHand("a", "moved again")
	head := w.head(pull)
	w.say(pull, "/absorb `a`")
	w.requireSaid(pull, "the value has moved since")
	require.Equal(t, head, w.head(pull))

	w.say(pull, "/revert a")
	w.requireCheck(head, "success")
	w.byHand("a", "and again")
	w.merge(pull)
	w.requireSaid(pull, "held", "and again")
	w.say(pull, "/apply")
	w.requireDisk(files{"a": "and again", "b c": "hand b"})

	// The revert of the other file waits in the ledger.
	w.byHand("a", "1")
	w.say(pull, "/apply")
	w.requireApplied(files{"a": "1", "b c": "1", "n": "1"})
}

func TestACommandThatNoLongerStandsDoesNotCountAtMerge(t *testing.T) {
	t.Parallel()
	for name, withdraw := range map[string]func(w *world, id int64){
		"deleted": func(w *world, id int64) { w.writer.DeleteComment(id) },
		"edited": func(w *world, id int64) {
			w.github.NextSecond()
			w.writer.EditComment(id, "/revert all")
		},
		"by a former writer": func(w *world, _ int64) { w.repo.AddUser("leaver", fakegithub.Read) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.stopped()
			id := w.repo.AddUser("leaver", fakegithub.Write).Comment(pull, "/revert")
			w.settle()
			w.requireCheck(w.head(pull), "success")
			withdraw(w, id)
			w.merge(pull)
			w.requireSaid(pull, "held", "changed outside the code")
			w.requireDisk(files{"a": "hand a", "b c": "hand b"})
		})
	}
}

func TestAnUnrelatedMergeNeverOverwritesDrift(t *testing.T) {
	w := newWorld(t)
	undecided := w.stopped()
	w.say(undecided, "/revert")
	w.requireCheck(w.head(undecided), "success")

	w.deploy(stack("db", file("d", "1")))
	other := w.propose(stack("app", file("a", "1"), file("b c", "1"), file("m", "1")))
	w.merge(other)
	w.say(other, "/apply")
	w.requireCheck(main, "action_required", "changed outside the code")
	w.requireDisk(files{"a": "hand a", "b c": "hand b", "d": "1"})

	w.say(other, "/revert")
	w.requireSaid(other, "Drift is decided in a pull request")
	w.requireDisk(files{"a": "hand a", "b c": "hand b", "d": "1"})
	w.merge(w.requireDriftPull())
	w.requireApplied(files{"a": "hand a", "b c": "hand b", "d": "1", "m": "1"})
}

func TestDecisionsOnADriftPullRequestAreAppliedEvenWithNoDiff(t *testing.T) {
	w := newWorld(t)
	w.deploy(stack("app", file("a", "1"), file("b", "1")))
	w.byHand("a", "hand a")
	w.byHand("b", "hand b")
	w.say(w.statusIssueAfterCheck(), "/absorb")
	pull := w.requireDriftPull()

	w.say(pull, "/revert")
	w.requireCheck(w.head(pull), "success", "2 to update")
	w.say(pull, "/absorb a")
	w.requireCheck(w.head(pull), "success", "1 to update", "absorbed: the code matches")
	w.say(pull, "/revert a")
	require.Equal(t, w.repo.Files(main), w.repo.Files(w.head(pull)))

	w.writer.Merge(pull, fakegithub.Rebase)
	w.settle()
	w.requireSaid(pull, "Applied: 2 updated")
	require.Equal(t, files{"a": "1", "b": "1"}, w.Disk(w.repo))
	w.CheckDrift()
	w.settle()
	require.Empty(t, w.pullsOfTheBot())
}

// statusIssueAfterCheck runs a drift check, closes its pull request, and returns the status issue.
func (w *world) statusIssueAfterCheck() int {
	w.CheckDrift()
	w.settle()
	w.writer.Close(w.requireDriftPull())
	w.settle()
	require.Empty(w.t, w.pullsOfTheBot())
	return w.statusIssue().Number
}

func TestAnEditThatCannotBePushedIsShownAndDoesNotCountYet(t *testing.T) {
	w := newWorld(t)
	pull := w.stopped()
	w.github.Fail(fakegithub.Fault{Path: "/git-receive-pack", Status: http.StatusForbidden})
	w.say(pull, "/absorb")
	w.requireSaid(pull, "The push to this branch was refused", `+  `+file("a", "hand a"))
	w.requireCheck(w.head(pull), "action_required")

	w.repo.MakePublic()
	outsider := w.repo.AddUser("outsider", fakegithub.None).Fork()
	outsider.Commit("fix", "Fix", stack("app", file("a", "1"), file("b c", "1"), file("f", "1")))
	fork := outsider.OpenPull("fix", "Fix")
	w.settle()
	w.say(fork, "/absorb")
	w.requireSaid(fork, "had shown no such drift")
	w.say(fork, "/simulate")
	w.say(fork, "/absorb")
	w.requireSaid(fork, "cannot push to a fork", `+  `+file("b c", "hand b"))
	w.requireCheck(w.head(fork), "action_required")

	outsider.Commit("fix", "Absorb", stack("app", file("a", "hand a"), file("b c", "hand b"), file("f", "1")))
	w.settle()
	w.say(fork, "/absorb")
	w.requireSaid(fork, "Waiting for a maintainer")
	w.say(fork, "/simulate")
	w.merge(fork)
	w.requireApplied(files{"a": "hand a", "b c": "hand b", "f": "1"})
}

func TestAnAbsorbEditsTheHeadsOwnFiles(t *testing.T) {
	w := newWorld(t)
	gap := "\n\n\n"
	w.deploy(stack("app", file("a", "1"), gap))
	pull := w.propose(stack("app", file("a", "1"), gap, file("n", "1")))
	w.deploy(stack("app", file("a", "2"), gap))
	w.byHand("a", "by hand")
	w.say(pull, "/simulate")
	w.say(pull, "/absorb")
	w.requireSaid(pull, "would conflict with the base branch")
	w.requireCheck(w.head(pull), "action_required")

	w.byHand("a", "1")
	w.say(pull, "/simulate")
	w.say(pull, "/absorb")
	w.requireSaid(pull, "only on the base branch")
	w.requireCheck(w.head(pull), "action_required")
}

func TestARefusedRevertThatIsMergedAnywayStopsOnlyItsStack(t *testing.T) {
	w := newWorld(t)
	guarded := `new fs.File { label = "g"; name = "g"; content = "1"; protect = true }`
	w.deploy(stack("app", file("a", "1")))
	patched := w.propose(stack("app", file("a", "1"), guarded))
	w.patch(patched)
	pull := w.propose(stack("app", file("a", "2")))
	w.say(pull, "/revert")
	w.requireCheck(w.head(pull), "failure", "protected")

	w.merge(pull)
	w.requireSaid(pull, "held", "changed outside the code")
	w.merge(w.propose(stack("db", file("d", "1"))))
	w.requireDisk(files{"a": "1", "g": "1", "d": "1"})
}

func TestTheDiffOfAnAbsorbHidesASecretThatIsWrittenOut(t *testing.T) {
	w := newWorld(t)
	code := func(more ...string) files {
		declared := stack("app", append(more, `new vault.File { label = "s"; name = "s"; content = "hunter2" }`, file("a", "1"))...)
		return files{
			"app.pkl": strings.Replace(declared["app.pkl"], "\nforma {", "import \"vault.pkl\"\nforma {", 1),
			"vault.pkl": `import "@formae/formae.pkl"
				import "@local/fs.pkl"
				class File extends fs.File { @formae.FieldHint { secret = true } content: String? }`,
		}
	}
	w.deploy(code())
	w.byHand("a", "by hand")
	pull := w.propose(code(file("n", "1")))
	w.github.Fail(fakegithub.Fault{Path: "/git-receive-pack", Status: http.StatusForbidden})
	w.say(pull, "/absorb")
	w.requireSaid(pull, "The push to this branch was refused", "content = (secret)")
	for _, comment := range w.repo.BotComments(pull) {
		require.NotContains(t, comment.Body, "hunter2")
	}
}
