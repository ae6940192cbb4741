package createapp

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestTheServiceRunsFromWhatWasSaved(t *testing.T) {
	o := newOperator(t)
	const folder = "the App's files"
	back := o.submit(o.start("--org", " @acme", "--webhook-url", "https://trueup.example.com/", "--save-in", folder))
	install := o.github.URL + "/apps/trueup/installations/new"
	assert.Contains(t, o.open(back, http.StatusOK), install)
	assert.Contains(t, o.ended(0), install)
	o.assertSaved(folder+"/app.pem", string(o.github.AppKey()))
	o.assertSaved(folder+"/webhook-secret", fakegithub.WebhookSecret)

	app := o.registration()
	assert.Equal(t, "Acme", app.Owner)
	assert.Equal(t, "trueup-acme", app.Name)
	assert.False(t, app.Public)
	assert.Equal(t, hook, app.Hook.URL)
	assert.Equal(t, new(true), app.Hook.Active)
	assert.ElementsMatch(t, []string{"pull_request", "push", "issue_comment", "merge_group", "check_run", "check_suite"}, app.Events)
	assert.Equal(t, map[string]string{
		"metadata": "read", "members": "read", "merge_queues": "read",
		"contents": "write", "pull_requests": "write", "issues": "write", "checks": "write",
	}, app.Permissions)

	line := o.await(`(?s)(TRUEUP_WEBHOOK_SECRET=.*STATE_URL)\n`)
	// Without it, a command that left the address out would go to github.com.
	require.Contains(t, line, "--github-url "+o.github.URL)
	line = strings.NewReplacer("trueup serve", "exec trueup serve", "REPOSITORY", "infra", "STATE_URL", "state").Replace(line)
	o.Env = append(o.Env, "TRUEUP_LISTEN=127.0.0.1:0", "TRUEUP_SWEEP_INTERVAL=1h")
	o.launch(o.shell(line))
	o.github.Webhooks.SetURL("http://" + o.await(`"listening".*"address":"([^"]+)"`) + "/webhook")
	writer := o.repo.AddUser("writer", fakegithub.Write)
	writer.Commit("docs", "Say more", fakegithub.Files{"README.md": "more\n"})
	writer.OpenPull("docs", "Say more")
	require.Eventually(t, func() bool {
		runs := o.repo.CheckRuns("docs")
		return len(runs) > 0 && runs[0].Conclusion == "success"
	}, 2*time.Minute, 20*time.Millisecond)
	attempts := o.github.Webhooks.Attempts()
	require.NotEmpty(t, attempts)
	for _, attempt := range attempts {
		assert.Equal(t, 2, attempt.Status/100, attempt.Event)
	}
	require.NoError(t, o.process.Process.Signal(syscall.SIGTERM))
	o.ended(0)
}

func TestAPersonalAppForTheActionHasNoWebhook(t *testing.T) {
	o := newOperator(t)
	o.open(o.submit(o.start()), http.StatusOK)
	printed := o.ended(0)
	assert.Contains(t, printed, "gh secret set TRUEUP_APP_KEY < ")
	assert.NotContains(t, printed, "trueup serve")
	o.assertSaved(keyFile, string(o.github.AppKey()))
	assert.False(t, o.Exists(secretFile))

	app := o.registration()
	assert.Equal(t, fakegithub.SignedInUser, app.Owner)
	assert.Nil(t, app.Hook)
	assert.Empty(t, app.Events)
	assert.NotContains(t, app.Permissions, "merge_queues")
}

func TestGitDoesNotPickUpTheCredentials(t *testing.T) {
	o := newOperator(t)
	o.open(o.submit(o.start("--webhook-url", hook)), http.StatusOK)
	o.ended(0)
	added, err := o.shell("git init -q && git add . && git ls-files").Output()
	require.NoError(t, err)
	assert.Equal(t, "trueup-app/.gitignore\n", string(added))
}

func TestTheBrowserComesBackThroughItsTunnel(t *testing.T) {
	o := newOperator(t)
	page, err := url.Parse(o.start())
	require.NoError(t, err)
	o.await("(ssh -N -L " + page.Host + ":" + page.Host + " )")
	tunnel := httptest.NewServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: page.Host}))
	defer tunnel.Close()

	back := o.submit(tunnel.URL + page.RequestURI())
	require.True(t, strings.HasPrefix(back, tunnel.URL+"/"), back)
	o.open(back, http.StatusOK)
	o.ended(0)
}

func TestAWebhookURLStaysText(t *testing.T) {
	o := newOperator(t)
	const odd = `https://example.com/hooks/trueup?a="><b>&c='`
	address := o.start("--webhook-url", odd)
	assert.NotContains(t, o.open(address, http.StatusOK), "<b>")
	o.submit(address)
	assert.Equal(t, odd, o.registration().Hook.URL)
}
