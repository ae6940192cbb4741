package createapp

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

func TestNothingStartsUnlessItCanEnd(t *testing.T) {
	o := newOperator(t)
	o.Write("key/app.pem", "mine")
	o.Write("secret/webhook-secret", "mine")
	o.Write("link/other", "")
	require.NoError(t, os.Symlink("nowhere", o.Path("link/app.pem")))
	github, err := url.Parse(o.github.URL)
	require.NoError(t, err)
	for args, want := range map[string]string{
		"--save-in key":                      "app.pem already exists",
		"--save-in secret":                   "webhook-secret already exists",
		"--save-in link":                     "app.pem already exists",
		"--save-in key/app.pem/below":        "not a directory",
		"--org acme/infra":                   `--org "acme/infra" must be`,
		"--webhook-url example.com/webhook":  "--webhook-url must look like",
		"--github-url ftp://127.0.0.1:0":     "the URL of GitHub must look like",
		"--page-port " + github.Port():       "choose another --page-port",
		"--code http://127.0.0.1/?code=1234": "between code= and &",
	} {
		result := o.Run(append([]string{"create-app"}, strings.Fields(args)...)...)
		assert.Equal(t, 1, result.Status, args)
		assert.Contains(t, result.Stderr, want)
	}
	assert.Empty(t, o.github.Requests())
	assert.Equal(t, "mine", o.Read("key/app.pem"))
	assert.Equal(t, "mine", o.Read("secret/webhook-secret"))
	for _, name := range []string{"trueup-app", "secret/app.pem", "link/nowhere"} {
		assert.False(t, o.Exists(name), name)
	}
}

func TestOnlyTheRightStateIsHeard(t *testing.T) {
	o := newOperator(t)
	address := o.start()
	back, state := o.submit(address), parameter(t, address, "state")
	for _, wrong := range []string{"", "other", state[1:]} {
		for _, page := range []string{address, back} {
			assert.NotContains(t, o.open(strings.Replace(page, state, wrong, 1), http.StatusForbidden), state)
		}
	}
	assert.False(t, o.registration().Converted)
	o.open(back, http.StatusOK)
	o.ended(0)
}

func TestAReloadGetsPastAnOutage(t *testing.T) {
	o := newOperator(t)
	back := o.submit(o.start())
	o.github.Fail(fakegithub.Fault{Path: "/conversions", Status: http.StatusBadGateway})
	assert.Contains(t, o.open(back, http.StatusInternalServerError), "502")
	o.open(back, http.StatusOK)
	assert.NotContains(t, o.ended(0), parameter(t, back, "code"))
	o.assertSaved(keyFile, string(o.github.AppKey()))
}

func TestTheKeyOutlivesAFailureToSaveIt(t *testing.T) {
	o := newOperator(t)
	back := o.submit(o.start("--webhook-url", hook))
	o.Write(keyFile, "mine")
	assert.Contains(t, o.open(back, http.StatusInternalServerError), "already exists")
	assert.Equal(t, "mine", o.Read(keyFile))

	require.NoError(t, os.Remove(o.Path(keyFile)))
	o.open(back, http.StatusOK)
	o.ended(0)
	o.assertSaved(keyFile, string(o.github.AppKey()))
	o.assertSaved(secretFile, fakegithub.WebhookSecret)
}

func TestGivingUpOnAnUnsavedKeySaysWhatToDo(t *testing.T) {
	o := newOperator(t)
	back := o.submit(o.start())
	o.Write(keyFile, "mine")
	o.open(back, http.StatusInternalServerError)
	require.NoError(t, o.process.Process.Signal(syscall.SIGINT))
	assert.Contains(t, o.ended(1), "exists, but its credentials were not saved")
}

func TestTheCodeFinishesAFlowThatWasCutOff(t *testing.T) {
	o := newOperator(t)
	code := parameter(t, o.submit(o.start("--webhook-url", hook)), "code")
	require.NoError(t, o.process.Process.Signal(syscall.SIGINT))
	assert.Contains(t, o.ended(1), "--code")
	assert.False(t, o.Exists("trueup-app"))

	assert.Contains(t, o.MustRun("create-app", "--webhook-url", hook, "--code", code).Stdout, "trueup serve --app-id 4242")
	o.assertSaved(keyFile, string(o.github.AppKey()))
	o.assertSaved(secretFile, fakegithub.WebhookSecret)

	again := o.Run("create-app", "--code", code, "--save-in", "again")
	assert.Equal(t, 1, again.Status)
	assert.Contains(t, again.Stderr, "works once")
}
