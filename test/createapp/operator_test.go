package createapp

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

const (
	hook       = "https://trueup.example.com/webhook"
	keyFile    = "trueup-app/app.pem"
	secretFile = "trueup-app/webhook-secret"
)

// operator is a person with a terminal and a browser.
type operator struct {
	*rig.Project
	t      *testing.T
	github *fakegithub.Server
	repo   *fakegithub.Repository

	process *exec.Cmd
	// terminal is the file that process prints to.
	terminal string
}

func newOperator(t *testing.T) *operator {
	t.Parallel()
	github := fakegithub.Start(t)
	project := rig.NewProject(t)
	project.Env = []string{"TRUEUP_GITHUB_URL=" + github.URL}
	repo := github.CreateRepository("Acme/infra", fakegithub.Files{"README.md": "infra\n"})
	return &operator{Project: project, t: t, github: github, repo: repo}
}

func (o *operator) launch(command *exec.Cmd) {
	o.process, o.terminal = command, filepath.Join(o.t.TempDir(), "terminal")
	file, err := os.Create(o.terminal)
	require.NoError(o.t, err)
	defer file.Close()
	command.Stdout, command.Stderr = file, file
	require.NoError(o.t, command.Start())
	o.t.Cleanup(func() { _ = command.Wait() })
}

// start runs the command, and returns the address that it asks to have opened.
func (o *operator) start(args ...string) string {
	o.launch(o.Command(append([]string{"create-app"}, args...)...))
	return o.await(`(http://127\S+state=\w+)\n`)
}

func (o *operator) printed() string {
	text, err := os.ReadFile(o.terminal)
	require.NoError(o.t, err)
	return string(text)
}

// await returns the pattern's group once it has been printed.
func (o *operator) await(pattern string) string {
	o.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(2 * time.Minute); !wanted.MatchString(o.printed()); time.Sleep(20 * time.Millisecond) {
		require.True(o.t, time.Now().Before(deadline), "no %s in:\n%s", pattern, o.printed())
	}
	return wanted.FindStringSubmatch(o.printed())[1]
}

// ended waits for the exit status, and returns what was printed.
func (o *operator) ended(status int) string {
	o.t.Helper()
	_ = o.process.Wait()
	require.Equal(o.t, status, o.process.ProcessState.ExitCode(), o.printed())
	o.assertNoSecret(o.printed())
	return o.printed()
}

func (o *operator) assertNoSecret(text string) {
	lineOfKey := strings.Split(string(o.github.AppKey()), "\n")[2]
	for _, secret := range []string{lineOfKey, fakegithub.WebhookSecret, fakegithub.ClientSecret} {
		assert.NotContains(o.t, html.UnescapeString(text), secret)
	}
}

// request follows no redirect, and returns the answer's Location or else its body.
func (o *operator) request(method, address string, form url.Values, status int) string {
	o.t.Helper()
	request, err := http.NewRequestWithContext(o.t.Context(), method, address, strings.NewReader(form.Encode()))
	require.NoError(o.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(o.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(o.t, err)
	require.Equal(o.t, status, response.StatusCode, "%s", body)
	o.assertNoSecret(string(body))
	if status == http.StatusFound {
		return response.Header.Get("Location")
	}
	return string(body)
}

func (o *operator) open(address string, status int) string {
	o.t.Helper()
	return o.request(http.MethodGet, address, nil, status)
}

var formOnPage = regexp.MustCompile(`<form method="post" action="([^"]+)">\s*<input type="hidden" name="([^"]+)" value="([^"]+)">`)

// submit opens the page and presses its button. It returns the address that GitHub sends the browser back to.
func (o *operator) submit(address string) string {
	o.t.Helper()
	form := formOnPage.FindStringSubmatch(o.open(address, http.StatusOK))
	require.NotNil(o.t, form)
	return o.request(http.MethodPost, html.UnescapeString(form[1]), url.Values{form[2]: {html.UnescapeString(form[3])}}, http.StatusFound)
}

func (o *operator) registration() fakegithub.Registration {
	all := o.github.Registrations()
	require.Len(o.t, all, 1)
	return all[0]
}

func (o *operator) assertSaved(name, content string) {
	o.t.Helper()
	assert.Equal(o.t, content, o.Read(name))
	info, err := os.Stat(o.Path(name))
	require.NoError(o.t, err)
	assert.Equal(o.t, os.FileMode(0o600), info.Mode())
}

// shell prepares a script that finds this trueup on its PATH.
func (o *operator) shell(script string) *exec.Cmd {
	trueup := o.Command()
	command := exec.CommandContext(o.t.Context(), "sh", "-c", script)
	command.Dir, command.Env = trueup.Dir, trueup.Env
	command.Env = append(command.Env, "PATH="+filepath.Dir(trueup.Path)+":"+os.Getenv("PATH"))
	return command
}

func parameter(t *testing.T, address, name string) string {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed.Query().Get(name)
}
