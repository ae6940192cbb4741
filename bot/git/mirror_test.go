package git_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot/git"
)

const token = "ghs_onlyForThisTest"

// origin is a real repository, served over HTTP to whoever has the token.
type origin struct {
	t         *testing.T
	program   string
	dir       string
	mirrorDir string
	remote    git.Remote
}

func newOrigin(t *testing.T) *origin {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	o := &origin{t: t, program: program, dir: t.TempDir(), mirrorDir: t.TempDir()}
	o.git("init", "--initial-branch=main")
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + o.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			http.Error(w, "no token", http.StatusForbidden)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	o.remote = git.Remote{URL: server.URL + "/.git", Token: func(context.Context) (string, error) { return token, nil }}
	return o
}

func (o *origin) git(args ...string) string {
	command := exec.CommandContext(o.t.Context(), o.program, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	command.Dir, command.Env = o.dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	require.NoError(o.t, err, string(output))
	return strings.TrimSpace(string(output))
}

// commit takes content that starts with "-> " as a symbolic link.
func (o *origin) commit(files map[string]string) string {
	for name, content := range files {
		path := filepath.Join(o.dir, name)
		require.NoError(o.t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(o.t, os.Symlink(target, path))
		} else {
			require.NoError(o.t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	o.git("add", "--all")
	o.git("commit", "--message", "change")
	return o.git("rev-parse", "HEAD")
}

func (o *origin) mirror(branches ...string) *git.Mirror {
	mirror, err := git.Open(o.t.Context(), o.mirrorDir, o.remote)
	require.NoError(o.t, err)
	for _, branch := range branches {
		head, err := mirror.FetchBranch(o.t.Context(), branch)
		require.NoError(o.t, err)
		require.Equal(o.t, o.git("rev-parse", branch), head)
	}
	return mirror
}

func openTree(t *testing.T, mirror *git.Mirror, id string) fs.FS {
	tree, err := mirror.Tree(t.Context(), id)
	require.NoError(t, err)
	t.Cleanup(func() { tree.Close() })
	return tree
}

func read(t *testing.T, tree fs.FS, name string) string {
	content, err := fs.ReadFile(tree, name)
	require.NoError(t, err)
	return string(content)
}

func TestTreeIsTheCommitByteForByte(t *testing.T) {
	o := newOrigin(t)
	files := map[string]string{
		".gitattributes": "hidden.pkl export-ignore\nstamp.pkl export-subst ident\nplain.pkl eol=crlf\n",
		"hidden.pkl":     "a", "stamp.pkl": "$Format:%H$ $Id$", "plain.pkl": "one\ntwo\n",
		"a/b/tab\tand ü.pkl": "deep", "a.pkl": "",
	}
	head := o.commit(files)
	tree := openTree(t, o.mirror("main"), head)

	require.NoError(t, fstest.TestFS(tree, "a/b/tab\tand ü.pkl", "a.pkl"))
	for name, content := range files {
		assert.Equal(t, content, read(t, tree, name))
	}
	_, err := tree.Open(".git/config")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestLinksStayInsideTheTree(t *testing.T) {
	o := newOrigin(t)
	outside := filepath.Join(t.TempDir(), "outside")
	require.NoError(t, os.WriteFile(outside, []byte("private"), 0o600))
	head := o.commit(map[string]string{
		"lib/v1/tags.pkl": "tags", "env/lib": "-> ../lib/v1", "env/twice": "-> lib/../v1/tags.pkl",
		"absolute": "-> " + outside, "climbing": "-> lib/../../outside", "loop": "-> loop",
	})
	tree := openTree(t, o.mirror("main"), head)

	assert.Equal(t, "tags", read(t, tree, "env/lib/tags.pkl"))
	assert.Equal(t, "tags", read(t, tree, "env/twice"))
	for name, cause := range map[string]string{"absolute": "outside the repository", "climbing": "outside the repository", "loop": "too many levels"} {
		_, err := tree.Open(name)
		assert.ErrorContains(t, err, cause, name)
	}
}

func TestMergeAndAncestry(t *testing.T) {
	o := newOrigin(t)
	root := o.commit(map[string]string{".gitattributes": "* merge=union\n", "shared.pkl": "0\n"})
	o.git("branch", "apart")
	o.git("branch", "against")
	main := o.commit(map[string]string{"shared.pkl": "1\n"})
	o.git("switch", "apart")
	apart := o.commit(map[string]string{"new.pkl": "new"})
	o.git("switch", "against")
	against := o.commit(map[string]string{"shared.pkl": "2\n"})
	mirror := o.mirror("main", "apart", "against")

	merged, conflicts, err := mirror.Merge(t.Context(), main, apart)
	require.NoError(t, err)
	assert.Empty(t, conflicts)
	tree := openTree(t, mirror, merged)
	assert.Equal(t, []string{"1\n", "new"}, []string{read(t, tree, "shared.pkl"), read(t, tree, "new.pkl")})

	_, conflicts, err = mirror.Merge(t.Context(), main, against)
	require.NoError(t, err)
	assert.Equal(t, []string{"shared.pkl"}, conflicts, "the repository's merge driver has no say")

	for commit, want := range map[string]bool{root: true, main: true, apart: false, strings.Repeat("1", 40): false, "--help": false} {
		contains, err := mirror.Contains(t.Context(), main, commit)
		require.NoError(t, err)
		assert.Equal(t, want, contains, commit)
	}
}

func TestGitSeesNoConfigurationAndLeavesNoToken(t *testing.T) {
	o := newOrigin(t)
	o.commit(map[string]string{"a": "a"})
	home := t.TempDir()
	calls, config := filepath.Join(home, "calls"), filepath.Join(home, ".gitconfig")
	spy := fmt.Sprintf("#!/bin/sh\necho \"$@\" \"$TRUEUP_SECRET_A\" >>%s\nexec %s \"$@\"\n", calls, o.program)
	require.NoError(t, os.WriteFile(filepath.Join(home, "git"), []byte(spy), 0o700))
	require.NoError(t, os.WriteFile(config, []byte("a file that git could not parse"), 0o600))
	t.Setenv("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("TRUEUP_SECRET_A", token)
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_SYSTEM", config)

	o.mirror("main")

	written := read(t, os.DirFS(home), "calls") + read(t, os.DirFS(o.mirrorDir), "config")
	assert.Contains(t, written, "fetch")
	assert.NotContains(t, written, token)
	assert.NotContains(t, written, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	assert.NoDirExists(t, filepath.Join(o.mirrorDir, "hooks"))
}

func TestALockLeftByAKillIsCleared(t *testing.T) {
	o := newOrigin(t)
	o.commit(map[string]string{"a": "1"})
	o.mirror("main")
	refs, err := filepath.Glob(filepath.Join(o.mirrorDir, "refs/trueup/branches/*"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(refs[0]+".lock", nil, 0o600))
	head := o.commit(map[string]string{"a": "2"})

	assert.Equal(t, "2", read(t, openTree(t, o.mirror("main"), head), "a"))
}
