package cli

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/minio"
	"github.com/trueup-iac/trueup/test/rig"
)

const (
	stateFolder = ".trueup/state/"

	// generated declares a file that holds a password which only the state knows.
	generated = `local password = new formae.Password { label = "password" }
  password
  new fs.File { label = "secret"; name = "secret.txt"; content = password.res.value }`
)

// stored returns the paths of the state's objects that have a suffix. Of one log's, the newest comes first.
func (p project) stored(suffix string) (paths []string) {
	require.NoError(p.t, fs.WalkDir(os.DirFS(p.Dir), strings.TrimSuffix(stateFolder, "/"), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// withHistory applies until the state has a secret, a snapshot and entries after that, and leaves a change to apply.
func (p project) withHistory() {
	for content := "x"; len(content) < 3 || len(p.stored(".snapshot")) == 0 || p.endsInSnapshot(); content += "x" {
		p.declare(generated, file("a", content))
		p.MustRun("apply", "--yes")
	}
	p.declare(generated, file("a", "next"))
}

func (p project) endsInSnapshot() bool {
	return strings.TrimSuffix(p.stored(".entry")[0], ".entry") == strings.TrimSuffix(p.stored(".snapshot")[0], ".snapshot")
}

// requireRefused requires that an apply fails with these words and changes nothing.
func (p project) requireRefused(words ...string) {
	p.t.Helper()
	before := p.tree()
	result := p.Run("apply", "--yes")
	require.Equal(p.t, 1, result.Status, result)
	for _, word := range words {
		require.Contains(p.t, result.Stderr, word)
	}
	require.Equal(p.t, before, p.tree())
}

func TestADamagedObjectIsRefusedByName(t *testing.T) {
	p := newProject(t)
	p.withHistory()
	secret, entries, snapshot := p.Read("secret.txt"), p.stored(".entry"), p.stored(".snapshot")[0]

	for _, path := range []string{
		entries[0], snapshot, stateFolder + "meta/unclaimed.json", stateFolder + "meta/key.json", stateFolder + "meta/keeper.json",
	} {
		good := p.Read(path)
		for _, damage := range []struct{ content, reason string }{
			{"", "truncated or corrupt"},
			{good[:len(good)-10], "truncated or corrupt"},
			{strings.Replace(good, "}\n{", "}\n {", 1), "truncated or corrupt"},
			{p.Read(entries[len(entries)-1]), "misplaced"},
			{strings.Replace(good, `"format":1`, `"format":2`, 1), "upgrade trueup"},
		} {
			p.Write(path, damage.content)
			p.requireRefused(path, damage.reason)
		}
		p.Write(path, good)
	}

	p.Write(snapshot, "")
	p.requireRefused("deleted with no loss")
	require.NoError(t, os.Remove(p.Path(snapshot)))
	require.Equal(t, []string{"update app/a"}, p.apply().actions())
	require.Equal(t, secret, p.Read("secret.txt"))
	require.Len(t, p.stored(".snapshot"), 1)
}

func TestWhatWasDeletedFromStateIsRefusedByName(t *testing.T) {
	p := newProject(t)
	p.withHistory()
	p.declare(generated, file("a", "next"), `new formae.Password { label = "another" }`)
	newest := p.stored(".entry")[0]

	for gone, named := range map[string]string{
		newest:                           newest,
		p.stored(".entry")[1]:            p.stored(".entry")[1],
		stateFolder + "stacks/app":       newest,
		stateFolder + "stacks":           newest,
		stateFolder + "meta/key.json":    stateFolder + "meta/key.json",
		stateFolder + "meta/keeper.json": stateFolder + "meta/keeper.json",
	} {
		require.NoError(t, os.Rename(p.Path(gone), p.Path("backup")))
		p.requireRefused(named, "restore")
		require.NoError(t, os.Rename(p.Path("backup"), p.Path(gone)))
	}
	require.ElementsMatch(t, []string{"update app/a", "create app/another"}, p.apply().actions())
}

func TestAWrongKeeperLosesNothing(t *testing.T) {
	p := newProject(t)
	right := []string{"TRUEUP_KEEPER=base64key://" + strings.Repeat("A", 43) + "="}
	p.Env = right
	p.declare(generated)
	p.apply()
	secret := p.Read("secret.txt")

	p.declare(generated, `new fs.File { label = "copy"; name = "copy.txt"; content = password.res.value }`)
	for _, p.Env = range [][]string{{"TRUEUP_KEEPER=base64key://" + strings.Repeat("Q", 43) + "="}, nil} {
		p.requireRefused("the keeper cannot open the state's key")
	}
	p.Env = right
	require.Equal(t, []string{"create app/copy"}, p.apply().actions())
	require.Equal(t, secret, p.Read("copy.txt"))
}

func TestABucketThatIgnoresConditionalWritesIsRefused(t *testing.T) {
	server := minio.Start(t)
	direct := server
	behind, err := url.Parse(server.Endpoint)
	require.NoError(t, err)
	// The condition is signed and cannot be taken off the request, so this gateway hides that it failed.
	proxy := httputil.NewSingleHostReverseProxy(behind)
	proxy.ModifyResponse = func(answer *http.Response) error {
		if answer.StatusCode == http.StatusPreconditionFailed {
			_ = answer.Body.Close()
			answer.StatusCode, answer.Body, answer.Header = http.StatusOK, http.NoBody, http.Header{}
		}
		return nil
	}
	gateway := httptest.NewServer(proxy)
	defer gateway.Close()
	server.Endpoint = gateway.URL

	p := project{rig.NewProject(t), t}
	p.declare(file("a", "1"))
	p.Env = slices.Concat(direct.Env(), []string{"TRUEUP_STATE=" + direct.URL("infra")})
	p.MustRun("apply", "--yes", "--new-state")

	p.declare(file("a", "2"))
	refused := p.json("apply", "--yes", "--state", server.URL("infra"))
	require.ErrorContains(t, refused.Errors, "s3://state/infra ignores conditional writes")
	require.Equal(t, "1", p.Read("a.txt"))
	require.Equal(t, []string{"update app/a"}, p.apply().actions())
}
