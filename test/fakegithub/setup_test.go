package fakegithub_test

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

const owner, name = "example", "infra"

// world is a stand-in with one repository, a writer, and the App's clients.
type world struct {
	*fakegithub.Server
	t      *testing.T
	repo   *fakegithub.Repository
	author *fakegithub.Person
	// app signs in with the App's key, and bot with an installation token.
	app, bot *github.Client
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Server: fakegithub.Start(t), t: t}
	w.repo = w.CreateRepository(owner+"/"+name, fakegithub.Files{"README.md": "hello\n"})
	w.author = w.repo.AddUser("author", fakegithub.Write)
	signer, err := ghinstallation.NewAppsTransport(http.DefaultTransport, fakegithub.AppID, w.AppKey())
	require.NoError(t, err)
	signer.BaseURL = w.APIURL
	w.app = w.client(signer)
	w.bot = w.client(ghinstallation.NewFromAppsTransport(signer, w.repo.InstallationID()))
	return w
}

func (w *world) client(transport http.RoundTripper) *github.Client {
	client, err := github.NewClient(&http.Client{Transport: transport}).WithEnterpriseURLs(w.URL, w.URL)
	require.NoError(w.t, err)
	return client
}

func (w *world) withToken(token string) *github.Client {
	return w.client(&http.Transport{}).WithAuthToken(token)
}

func (w *world) token(options *github.InstallationTokenOptions) string {
	token, _, err := w.app.Apps.CreateInstallationToken(w.t.Context(), w.repo.InstallationID(), options)
	require.NoError(w.t, err)
	return token.GetToken()
}

// propose opens a pull request that adds a file named after its branch.
func (w *world) propose(branch string) int {
	w.author.Commit(branch, "Add "+branch, fakegithub.Files{branch: "text\n"})
	return w.author.OpenPull(branch, "Add "+branch)
}

// clone is a folder in which a test runs real git.
type clone struct {
	t   *testing.T
	dir string
}

func (w *world) newClone() clone {
	c := clone{w.t, w.t.TempDir()}
	c.must("init")
	return c
}

func (w *world) remote(token string) string {
	address, err := url.Parse(w.repo.CloneURL)
	require.NoError(w.t, err)
	address.User = url.UserPassword("x-access-token", token)
	return address.String()
}

func (c clone) git(args ...string) (string, error) {
	cmd := exec.CommandContext(c.t.Context(), "git", append([]string{"-c", "user.name=bot", "-c", "user.email=bot@example.com"}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c clone) must(args ...string) string {
	c.t.Helper()
	out, err := c.git(args...)
	require.NoError(c.t, err, out)
	return out
}

func (c clone) refused(cause string, args ...string) {
	c.t.Helper()
	out, err := c.git(args...)
	require.Error(c.t, err, out)
	require.Contains(c.t, out, cause)
}

// value returns the result of a go-github call that has to succeed.
func value[T any](result T, _ *github.Response, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// status returns the HTTP status of a go-github call.
func status[T any](_ T, response *github.Response, err error) int {
	if response == nil {
		panic(errors.Join(errors.New("no answer"), err))
	}
	return response.StatusCode
}

func numbers[T interface{ GetNumber() int }](items []T) []int {
	var all []int
	for _, item := range items {
		all = append(all, item.GetNumber())
	}
	return all
}
