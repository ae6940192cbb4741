package bot

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

func TestServeRefusesToStartWithoutItsSettings(t *testing.T) {
	t.Parallel()
	project := rig.NewProject(t)
	project.Env = []string{"TRUEUP_WEBHOOK_SECRET= \n"}
	result := project.Run("serve", "--listen", "127.0.0.1:0", "--repository", "https://github.com/acme/infra")
	require.Equal(t, 1, result.Status)
	for _, missing := range []string{"TRUEUP_WEBHOOK_SECRET", "--app-id", "--app-key-file", "--state", "owner/name"} {
		require.Contains(t, result.Stderr, missing)
	}
}

func sign(algorithm func() hash.Hash, secret, body string) string {
	mac := hmac.New(algorithm, []byte(secret))
	mac.Write([]byte(body))
	return hex.EncodeToString(mac.Sum(nil))
}

func TestOnlyASHA256SignatureOfTheWholeBodyIsAccepted(t *testing.T) {
	_, service := newServed(t)
	const body, secret, strong = `{"zen":"Keep it simple"}`, fakegithub.WebhookSecret, "X-Hub-Signature-256"
	right, huge := "sha256="+sign(sha256.New, secret, body), strings.Repeat(" ", 25<<20+1)
	for name, c := range map[string]struct {
		event, header, signature, body string
		want                           int
	}{
		"signed":         {"ping", strong, right, body, http.StatusOK},
		"unsigned":       {"ping", "X-Other", "", body, http.StatusUnauthorized},
		"another secret": {"ping", strong, "sha256=" + sign(sha256.New, "", body), body, http.StatusUnauthorized},
		"another body":   {"ping", strong, right, body + " ", http.StatusUnauthorized},
		"SHA-1":          {"ping", "X-Hub-Signature", "sha1=" + sign(sha1.New, secret, body), body, http.StatusUnauthorized},
		"too large":      {"ping", strong, "sha256=" + sign(sha256.New, secret, huge), huge, http.StatusRequestEntityTooLarge},
		"not JSON":       {"push", strong, "sha256=" + sign(sha256.New, secret, "payload="), "payload=", http.StatusBadRequest},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, service.URL+"/webhook", strings.NewReader(c.body))
		require.NoError(t, err)
		request.Header.Set("X-GitHub-Event", c.event)
		request.Header.Set(c.header, c.signature)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err, name)
		response.Body.Close()
		require.Equal(t, c.want, response.StatusCode, name)
	}
}

func TestRealPayloadsAreHandledOrIgnored(t *testing.T) {
	data := os.Getenv("TRUEUP_TEST_DATA")
	if data == "" {
		t.Skip("TRUEUP_TEST_DATA is not set")
	}
	t.Parallel()
	payloads, err := filepath.Glob(filepath.Join(data, "webhooks", "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, payloads)
	// Most of the payloads are about this repository's second pull request.
	w, service := prepare(t, "Codertocat/Hello-World")
	service.Start()
	w.settle()
	w.unannounced(func() {
		w.writer.OpenIssue("First", "")
		w.open(stack("app", file("a", "1")))
	})

	for _, path := range payloads {
		body, err := os.ReadFile(path)
		require.NoError(t, err)
		event, _, _ := strings.Cut(filepath.Base(path), ".")
		w.github.Webhooks.Send(fakegithub.Delivery{ID: filepath.Base(path), Event: event, Body: body})
	}
	w.settle()
	for _, attempt := range w.github.Webhooks.Attempts() {
		require.Contains(t, []int{http.StatusOK, http.StatusAccepted}, attempt.Status, attempt.ID)
	}
	require.NotRegexp(t, `"level":"(WARN|ERROR)"`, service.Log())
	w.requireCheck(w.head(2), "success", "1 to create")
	w.requireDisk(files{})
}

func TestRepositoriesAreKeptApartAndNothingLeaks(t *testing.T) {
	t.Parallel()
	w, service := prepare(t, infra)
	neighbour, unlisted := w.github.CreateRepository("acme/other", files{"a": ""}), w.github.CreateRepository("acme/unlisted", files{"a": ""})
	work := t.TempDir()
	service.Args = []string{"--repository", neighbour.FullName, "--work-dir", work, "--log-level", "debug"}
	service.Env = []string{fmt.Sprintf("TRUEUP_SECRET_%d_KEY=mine-alone", w.repo.ID), "TRUEUP_SECRET_KEY=nobody-gets-this"}
	service.Start()
	at := func(repo *fakegithub.Repository) *world {
		return &world{door: w.door, t: t, github: w.github, repo: repo, writer: repo.AddUser("writer", fakegithub.Write)}
	}

	pull := w.deploy(stack("app", holding("a", `formae.secret("KEY")`)))
	w.requireApplied(files{"a": "mine-alone"})

	other := at(neighbour)
	for _, name := range []string{"KEY", fmt.Sprint(w.repo.ID, "_KEY")} {
		other.merge(other.propose(stack("app", holding("a", fmt.Sprintf("formae.secret(%q)", name)))))
		other.requireCheck(main, "failure")
		other.requireDisk(files{})
	}
	require.Zero(t, w.writesDuring(func() { at(unlisted).open(stack("app", file("a", "1"))) }))

	written := fmt.Sprint(service.Log(), w.repo.Comments(pull), w.repo.CheckRuns(main), w.github.Requests())
	require.NoError(t, filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		written += string(content)
		return err
	}))
	for _, secret := range []string{"ghs_", "x-access-token", "Authorization", "mine-alone", fakegithub.WebhookSecret} {
		require.NotContains(t, written, secret)
	}
}

func TestTheLocalPluginIsOffUnlessTheOperatorSaysWhere(t *testing.T) {
	w, _ := newServed(t, "--local-root", "")
	w.requireCheck(w.head(w.propose(stack("app", file("a", "1")))), "failure", "local plugin is off", "local-root")
}

func TestStateThatCannotBeOpenedFailsTheCheck(t *testing.T) {
	t.Parallel()
	w, service := prepare(t, infra)
	service.Args = []string{"--state", "nonsense://bucket"}
	service.Start()
	w.requireCheck(w.head(w.propose(stack("app", file("a", "1")))), "failure", "nonsense")
}
