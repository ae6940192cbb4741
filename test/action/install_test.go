package action

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/servers"
)

const (
	releaseFolder = "acme/trueup/releases/download/v1.2.0/"
	archiveName   = "trueup_1.2.0_linux_arm64.tar.gz"
	released      = "the released program"
)

// site is a host with the action's repository and its release v1.2.0, and a runner that installs from it.
type site struct {
	t *testing.T
	// served is the host's folder, and temp the runner's.
	served, temp string
	// source is where the last run's action was unpacked.
	source  string
	commits map[string]string
	env     []string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	servers.Need(t, "curl")
	s := &site{t: t, served: t.TempDir(), temp: filepath.Join(t.TempDir(), "my temp")}
	server := httptest.NewServer(http.FileServer(http.Dir(s.served)))
	t.Cleanup(server.Close)
	s.env = append(machine(t, s.temp), "GITHUB_SERVER_URL="+server.URL, "TRUEUP_PKL_MIRROR="+server.URL+"/pkl",
		"RUNNER_TEMP="+s.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=ARM64", "GITHUB_OUTPUT="+filepath.Join(s.temp, "output"))

	s.git("init", "--bare", "--initial-branch=main", "acme/trueup")
	tree := s.git("-C", "acme/trueup", "mktree")
	s.commits = map[string]string{}
	for _, name := range []string{"released", "later"} {
		s.commits[name] = s.git("-C", "acme/trueup", "commit-tree", "-m", name, tree)
	}
	s.git("-C", "acme/trueup", "tag", "--message=Release", "v1.2.0", s.commits["released"])
	s.git("-C", "acme/trueup", "tag", "v1", s.commits["released"])
	s.git("-C", "acme/trueup", "tag", "v1.3.0", s.commits["later"])
	s.git("-C", "acme/trueup", "branch", "main", s.commits["released"])
	s.git("-C", "acme/trueup", "update-server-info")

	archive := archiveOf(t, released)
	s.serve(releaseFolder+archiveName, archive)
	s.serve(releaseFolder+"checksums.txt", fmt.Sprintf("%s  %s.sbom.json\n%s  %[2]s\n", sum("other"), archiveName, sum(archive)))
	return s
}

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func archiveOf(t *testing.T, program string) string {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	require.NoError(t, files.AddFS(fstest.MapFS{"LICENSE": {}, "trueup": {Data: []byte(program), Mode: 0o755}}))
	require.NoError(t, files.Close())
	require.NoError(t, zipped.Close())
	return archive.String()
}

func (s *site) git(args ...string) string {
	command := exec.CommandContext(s.t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = s.served, s.env
	output, err := command.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func (s *site) serve(name, content string) { write(s.t, filepath.Join(s.served, name), content) }

// use unpacks the action where a runner would.
func (s *site) use(ref string) *site {
	s.source = filepath.Join(s.t.TempDir(), "_actions", "acme", "trueup", ref)
	unpack(s.t, s.source)
	return s
}

func (s *site) run(verb string) (string, error) {
	write(s.t, filepath.Join(s.temp, "output"), "")
	command := exec.CommandContext(s.t.Context(), "bash", filepath.Join(s.source, installScript), verb)
	command.Env = s.env
	output, err := command.CombinedOutput()
	return string(output), err
}

// fetch requires success, and returns the step's outputs.
func (s *site) fetch() string {
	log, err := s.run("fetch")
	require.NoError(s.t, err, log)
	return read(s.t, filepath.Join(s.temp, "output"))
}

func (s *site) requireRefusal(cause string) {
	log, err := s.run("fetch")
	require.Error(s.t, err)
	require.Regexp(s.t, "::error.*"+cause, log)
	require.Empty(s.t, read(s.t, filepath.Join(s.temp, "output")), "no build may follow")
	require.NoFileExists(s.t, s.installed("trueup"))
	require.NoFileExists(s.t, s.installed("pkl"))
}

func (s *site) installed(name string) string { return filepath.Join(s.temp, "trueup-action", name) }

func TestARefOfAReleaseGetsItsBinary(t *testing.T) {
	s := newSite(t)
	for _, ref := range []string{"v1.2.0", "v1", s.commits["released"]} {
		assert.Empty(t, s.use(ref).fetch(), ref)
		assert.Equal(t, released, read(t, s.installed("trueup")), ref)
	}
}

func TestAnyOtherRefIsBuilt(t *testing.T) {
	s := newSite(t)
	// main is on the released commit now, but may not have been when the runner fetched it.
	for _, ref := range []string{"main", "feature/v1.2.0", "v1.3.0", s.commits["later"], strings.Repeat("0", 40)} {
		write(t, s.installed("trueup"), "left by an earlier job")
		assert.Regexp(t, "^cache-key=trueup-linux-arm64-[0-9a-f]{64}\n$", s.use(ref).fetch(), ref)
		assert.NoFileExists(t, s.installed("trueup"), ref)
	}
	s.env = append(s.env, "RUNNER_ARCH=X64")
	assert.Contains(t, s.use("v1.2.0").fetch(), "cache-key=trueup-linux-amd64-", "the release lacks this platform")
}

func TestTheCacheKeyFollowsTheSource(t *testing.T) {
	s := newSite(t)
	key := s.use("main").fetch()
	assert.Equal(t, key, s.use("other").fetch())
	write(t, filepath.Join(s.source, "templates", "plan.tmpl"), "changed")
	assert.NotEqual(t, key, s.fetch())
}

func TestABadReleaseIsAnError(t *testing.T) {
	s := newSite(t).use("v1")
	s.serve(releaseFolder+archiveName, archiveOf(t, "another program"))
	s.requireRefusal("wrong SHA-256 sum")

	require.NoError(t, os.Remove(filepath.Join(s.served, releaseFolder, archiveName)))
	s.requireRefusal("could not be downloaded")
}

func TestPklMustHaveItsPinnedSum(t *testing.T) {
	s := newSite(t).use("v1.2.0")
	s.env = append(s.env, "PKL_EXEC=")
	s.serve("pkl/0.30.2/pkl-linux-aarch64", "some pkl")
	s.requireRefusal("wrong SHA-256 sum: " + sum("some pkl") + ", not 8da3ae65")

	write(t, filepath.Join(s.source, pklPins), sum("some pkl")+" linux/arm64 0.30.2 pkl-linux-aarch64\n")
	s.fetch()
	_, err := exec.LookPath(s.installed("pkl"))
	assert.NoError(t, err)
}

func TestAnotherPlatformIsRefused(t *testing.T) {
	s := newSite(t).use("v1.2.0")
	s.env = append(s.env, "RUNNER_OS=Windows")
	s.requireRefusal("This runner is Windows")
}

func TestTheBuildSharesNothingWithTheJobsGo(t *testing.T) {
	s := newSite(t).use("main")
	for _, name := range []string{"GOFLAGS", "GOOS", "GOROOT", "GOCACHE", "GOMODCACHE", "GOPATH", "GOTOOLCHAIN", "GOWORK"} {
		s.env = append(s.env, name+"=the-jobs-own")
	}
	s.fetch()
	log, err := s.run("build")
	require.NoError(t, err, log)

	assert.FileExists(t, s.installed("trueup"))
	used := read(t, filepath.Join(s.temp, "go-environment"))
	assert.NotContains(t, used, "the-jobs-own")
	assert.Regexp(t, `GOTOOLCHAIN=go1\.\d+\.\d+\n`, used)
}
