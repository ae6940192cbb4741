package action

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/templates"
	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
	"github.com/trueup-iac/trueup/test/servers"
)

const (
	infra    = "acme/infra"
	mainRef  = "refs/heads/" + fakegithub.DefaultBranch
	showStep = `      - run: echo "OUTPUTS $OUTPUTS"
        env:
          OUTPUTS: >-
            creates=${{ steps.trueup.outputs.creates }} updates=${{ steps.trueup.outputs.updates }}
            replaces=${{ steps.trueup.outputs.replaces }} deletes=${{ steps.trueup.outputs.deletes }}
            changes=${{ steps.trueup.outputs.changes }} destructive=${{ steps.trueup.outputs.destructive }}
            drift=${{ steps.trueup.outputs.drift }}
`
)

var (
	otherActions = regexp.MustCompile(`uses: (actions/cache|aws-actions/configure-aws-credentials)\S*(@\w+)`)
	shownOutputs = regexp.MustCompile(`\| OUTPUTS (.*)`)
	// act says this several times a step.
	noCheckout = regexp.MustCompile(`.*(not located inside a git repository|unable to get git).*\n`)
	jobStart   = regexp.MustCompile(`\n\n  #`)
)

// world is a repository that has yet to get its scaffold, with act for a runner.
type world struct {
	t       *testing.T
	project *rig.Project
	github  *fakegithub.Server
	repo    *fakegithub.Repository
	writer  *fakegithub.Person
	cloud   *fakeaws.Server
	// variables are the repository's.
	variables map[string]string

	act, standIns, action, proxy string
	readRole, applyRole          string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, act: servers.Need(t, "act"), standIns: t.TempDir(), action: t.TempDir(), project: scaffolded(t)}
	unpack(t, w.action)
	w.github = fakegithub.Start(t)
	w.repo = w.github.CreateRepository(infra, fakegithub.Files{"README.md": "infra\n"})
	w.writer = w.repo.AddUser("writer", fakegithub.Write)
	w.github.Webhooks.Hold()
	w.cloud = fakeaws.Start(t, fakeaws.Config{Types: fakeaws.Schemas(templates.StarterSchema), IgnorePatterns: true})
	w.readRole = w.cloud.AddRole(fakeaws.Account, "trueup-read", fakeaws.ReadOnly)
	w.applyRole = w.cloud.AddRole(fakeaws.Account, "trueup-apply", fakeaws.ReadWrite)
	// Every host but loopback is reached through this proxy.
	proxy := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		t.Errorf("a job asked for %s", request.Host)
		answer.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	w.proxy = proxy.URL
	return w
}

func (w *world) setVariables() {
	w.variables = map[string]string{"TRUEUP_STATE": w.t.TempDir(), "TRUEUP_READ_ROLE": w.readRole, "TRUEUP_APPLY_ROLE": w.applyRole}
}

// job is one run of a scaffolded workflow's job.
type job struct {
	flow, name, ref string
	// role is the only one that trusts this job.
	role  string
	event fakegithub.Delivery
}

// happened returns the latest event of a kind, and forgets all so far.
func (w *world) happened(event string) fakegithub.Delivery {
	w.t.Helper()
	events := slices.DeleteFunc(w.github.Webhooks.Take(), func(d fakegithub.Delivery) bool { return d.Event != event })
	require.NotEmpty(w.t, events, event)
	return events[len(events)-1]
}

func (w *world) pullJob(name string, pull int) job {
	return job{"pull-request", name, fmt.Sprintf("refs/pull/%d/merge", pull), w.readRole, w.happened("pull_request")}
}

// run requires that a job does not fail. It returns the action's outputs, which are empty if the job was skipped.
func (w *world) run(j job) (outputs, log string) {
	w.t.Helper()
	text := w.project.Read(workflowFile(j.flow))
	permissions := parse[workflow](w.t, text).Jobs[j.name].Permissions
	w.trust(j.role, permissions["id-token"] == "write")
	folder := w.t.TempDir()
	write(w.t, filepath.Join(folder, "workflow.yml"), jobStart.ReplaceAllLiteralString(text, "\n"+showStep+"\n  #")+showStep)
	write(w.t, filepath.Join(folder, "event.json"), string(j.event.Body))
	var event struct{ Sender struct{ Login string } }
	require.NoError(w.t, json.Unmarshal(j.event.Body, &event))

	args := []string{
		j.event.Event, "--workflows", "workflow.yml", "--job", j.name, "--eventpath", "event.json", "--actor", event.Sender.Login,
		"--platform", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
		"--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1",
		"--secret", "GITHUB_TOKEN=" + w.repo.JobToken(permissions),
		"--env", "GITHUB_REPOSITORY=" + infra, "--env", "GITHUB_REF=" + j.ref,
		"--env", "GITHUB_SERVER_URL=" + w.github.URL, "--env", "GITHUB_API_URL=" + strings.TrimSuffix(w.github.APIURL, "/"),
	}
	actions := map[string]string{"trueup-iac/trueup@main": w.action}
	for _, used := range otherActions.FindAllStringSubmatch(text+read(w.t, filepath.Join(w.action, "action.yml")), -1) {
		actions[used[1]+used[2]] = testdata(w.t, path.Base(used[1]))
	}
	for name, standIn := range actions {
		args = append(args, "--local-repository", name+"="+standIn)
	}
	for name, value := range w.variables {
		args = append(args, "--var", name+"="+value)
	}
	command := exec.CommandContext(w.t.Context(), w.act, args...)
	command.Dir = folder
	command.Env = append(machine(w.t, w.standIns), "ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://"+filepath.Join(folder, "none"),
		"HTTP_PROXY="+w.proxy, "HTTPS_PROXY="+w.proxy, "http_proxy="+w.proxy, "https_proxy="+w.proxy, "no_proxy=127.0.0.1",
		"AWS_ENDPOINT_URL="+w.cloud.URL, "AWS_ACCESS_KEY_ID=not-signed-in")
	output, err := command.CombinedOutput()
	output = noCheckout.ReplaceAll(output, nil)
	require.NoError(w.t, err, "%s", output)
	if shown := shownOutputs.FindSubmatch(output); shown != nil {
		outputs = strings.TrimSpace(string(shown[1]))
	}
	return outputs, string(output)
}

// trust tells the stand-in for signing in which role the next job can have.
func (w *world) trust(role string, hasIDToken bool) {
	if role == "" || !hasIDToken {
		write(w.t, filepath.Join(w.standIns, "trusting-role"), "none")
		return
	}
	assumed, err := sts.NewFromConfig(w.cloud.SDKConfig()).AssumeRole(w.t.Context(),
		&sts.AssumeRoleInput{RoleArn: &role, RoleSessionName: new("GitHubActions")})
	require.NoError(w.t, err)
	keys := assumed.Credentials
	write(w.t, filepath.Join(w.standIns, "trusting-role"), role)
	write(w.t, filepath.Join(w.standIns, "credentials"), fmt.Sprintf(
		"AWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\nAWS_SESSION_TOKEN=%s\n", *keys.AccessKeyId, *keys.SecretAccessKey, *keys.SessionToken))
}
