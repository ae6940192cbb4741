package bot

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

// beyondPullNotes returns when each object of the state was written, less those that a pull request's role may write.
func beyondPullNotes(t *testing.T, actions *rig.Actions) map[string]string {
	written := map[string]string{}
	folder := os.DirFS(strings.TrimPrefix(actions.StateURL, "file://"))
	require.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		// A bucket has no locks and no .gitignore. A folder's own time shows an object that came and went.
		if path == "notes/pulls" || path == "locks" {
			return fs.SkipDir
		}
		if err != nil || path == "." || path == "notes" || path == "notes/.gitignore" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			written[path] = info.ModTime().String()
		}
		return err
	}))
	return written
}

func TestAPullRequestsJobWritesOnlyItsNotesAndUsesNoKeeperOrSecret(t *testing.T) {
	w, actions := newActed(t)
	const key = "c2l4dGVlbi1ieXRlcy1hbmQtc2l4dGVlbi1tb3JlISE="
	actions.Env = []string{"TRUEUP_KEEPER=base64key://" + key, "TRUEUP_SECRET_KEY=first-value"}
	secret := holding("a", `formae.secret("KEY")`)
	w.deploy(stack("app", secret))
	require.Contains(t, actions.Jobs[0].Commands(), "::add-mask::"+key)
	before := beyondPullNotes(t, actions)
	require.NotEmpty(t, before)

	// Using the keeper would fail, and using the secret would show a change.
	actions.Env = []string{"TRUEUP_KEEPER=nonsense://key", "TRUEUP_SECRET_KEY=second-value"}
	pull := w.propose(stack("app", secret, file("b", "1")))
	require.Equal(t, "1 to create", w.requireCheck(w.head(pull), "success").Title)
	w.requireCheck(w.enqueue(pull), "success", "1 to create")

	// A command that nobody has read is left to a job with more rights.
	w.unannounced(func() { w.admin().Comment(pull, "/patch") })
	w.writer.Retitle(pull, "Again")
	w.settle()
	w.writer.Close(pull)
	require.Zero(t, actions.Run(actions.Take()[0]).Status)
	require.Equal(t, before, beyondPullNotes(t, actions))
	w.requireDisk(files{"a": "first-value"})
}

func TestTheJobOfAForkOrOfDependabotContactsNothingAndSaysWhatToDo(t *testing.T) {
	w, actions := newActed(t)
	w.repo.MakePublic()
	fork := w.repo.AddUser("stranger", fakegithub.None).Fork()
	dependabot := w.repo.AddUser("dependabot[bot]", fakegithub.Write)
	for _, author := range []*fakegithub.Person{fork, dependabot} {
		author.Commit("topic", "Change", stack("app", file("a", "1")))
		pull := author.OpenPull("topic", "Change")
		requests, state := w.github.Requests(), beyondPullNotes(t, actions)
		job := actions.Settle()
		require.Zero(t, job.Status)
		require.Empty(t, job.Outputs, "zeros would pass for a harmless plan")
		require.Regexp(t, "(?m)^::notice::.*`/simulate "+w.head(pull)+"`", job.Log)
		require.Contains(t, job.Summary, "/simulate "+w.head(pull))
		require.Equal(t, requests, w.github.Requests())
		require.Equal(t, state, beyondPullNotes(t, actions))

		w.writer.Comment(pull, "/simulate "+w.head(pull))
		requireOutputs(t, actions.Settle(), "creates=1", "changes=1")
		w.requireSaid(pull, "1 to create")
	}
}

// postAsAnotherWorkflow writes a comment under the identity that all workflows share.
func (w *world) postAsAnotherWorkflow(thread int, body string) {
	url := fmt.Sprintf("%srepos/%s/issues/%d/comments", w.github.APIURL, w.repo.FullName, thread)
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, url, strings.NewReader(fmt.Sprintf(`{"body":%q}`, body)))
	require.NoError(w.t, err)
	request.Header.Set("Authorization", "Bearer "+w.repo.JobToken(map[string]string{"pull-requests": "write"}))
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	response.Body.Close()
	require.Equal(w.t, http.StatusCreated, response.StatusCode)
}

func TestAnotherWorkflowsCommentsApproveNothing(t *testing.T) {
	w, _ := newActed(t)
	genuine := w.requireSaid(w.propose(stack("app", file("a", "1"))), "<!-- trueup:simulation -->")
	var pull int
	w.unannounced(func() { pull = w.open(stack("app", file("a", "1"))) })
	w.postAsAnotherWorkflow(pull, genuine)
	w.merge(pull)
	w.requireSaid(pull, "no simulation of the final commit")
	w.postAsAnotherWorkflow(pull, "/apply")
	w.sweep()
	w.requireDisk(files{})
}

func TestARunOnAnotherBranchLooksOnlyAtTheDefaultOne(t *testing.T) {
	w, actions := newActed(t)
	w.writer.Commit("topic", "Change", stack("app", file("a", "1")))
	job := actions.Dispatch(false)
	job.Env = []string{"GITHUB_REF=refs/heads/topic", "GITHUB_SHA=" + w.repo.Head("topic")}
	require.Zero(t, actions.Run(job).Status)
	job.Event, job.Payload = "push", w.github.Webhooks.Attempts()[0].Body
	require.Zero(t, actions.Run(job).Status)
	w.requireCheck(main, "success", "Nothing to apply")
	require.Empty(t, w.repo.CheckRuns("topic"))
	w.requireDisk(files{})
}

func TestWithAKeyTheJobsActAsTheAppWithNarrowedTokens(t *testing.T) {
	w, actions := newActed(t)
	key := string(w.github.AppKey())
	actions.Env = []string{fmt.Sprint("TRUEUP_APP_ID=", fakegithub.AppID), "TRUEUP_APP_KEY=" + key}
	w.repo.GrantOnly("metadata", "contents", "pull_requests", "issues", "checks")
	pull := w.deploy(stack("app", file("a", "1")))
	require.Equal(t, fakegithub.BotLogin, w.repo.BotComments(pull)[0].Author)

	for i, want := range map[int]map[string]string{
		0: {"metadata": "read", "contents": "read", "pull_requests": "write", "checks": "write"},
		2: {"metadata": "read", "contents": "write", "pull_requests": "write", "issues": "write", "checks": "write"},
	} {
		commands := actions.Jobs[i].Commands()
		require.Contains(t, commands, "::add-mask::"+strings.Split(key, "\n")[1])
		require.Equal(t, want, w.github.PermissionsOf(strings.TrimPrefix(commands[len(commands)-1], "::add-mask::")))
	}
	w.requireApplied(files{"a": "1"})
}
