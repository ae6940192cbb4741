package git_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot/git"
)

const mebibyte = 1 << 20

// noise is text that does not compress.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

// pull makes a pull request on top of main.
func (o *origin) pull(number int, files map[string]string) string {
	o.git("switch", "--detach", "main")
	head := o.commit(files)
	o.git("update-ref", fmt.Sprintf("refs/pull/%d/head", number), head)
	o.git("switch", "main")
	return head
}

func (o *origin) packs(pattern string) []string {
	found, err := filepath.Glob(filepath.Join(o.mirrorDir, "objects", "pack", pattern))
	require.NoError(o.t, err)
	return found
}

func smallMirror(t *testing.T) (*origin, *git.Mirror, string) {
	o := newOrigin(t)
	base := o.commit(map[string]string{"a": "a"})
	mirror := o.mirror("main")
	mirror.Shrink(mebibyte, 64*mebibyte, 2*mebibyte, 1000)
	return o, mirror, base
}

func requireLimit(t *testing.T, err error, words string) {
	t.Helper()
	require.ErrorContains(t, err, words)
	require.True(t, git.IsLimit(err))
}

func TestAFetchIsBoundedAndLeavesNothing(t *testing.T) {
	o, mirror, _ := smallMirror(t)
	o.pull(1, map[string]string{"b": noise(1, mebibyte*2/3), "c": noise(2, mebibyte*2/3)})
	_, err := mirror.FetchPull(t.Context(), 1)
	requireLimit(t, err, "larger than the limit of 1 MiB")

	o.commit(map[string]string{"d": noise(3, 5*mebibyte)})
	_, err = mirror.FetchBranch(t.Context(), "main")
	requireLimit(t, err, "larger than the limit of 4 MiB")
	require.Len(t, o.packs("*.pack"), 1)
	require.Empty(t, o.packs("tmp_*"))
}

func TestASmallPackThatHoldsAHugeObjectIsRefused(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	o, mirror, _ := smallMirror(t)
	o.pull(1, map[string]string{"b": strings.Repeat("0", 70*mebibyte)})
	_, err := mirror.FetchPull(t.Context(), 1)
	requireLimit(t, err, "memory limit of 64 MiB")
}

func TestATreeThatExpandsEnormouslyIsRefused(t *testing.T) {
	o, mirror, base := smallMirror(t)
	id, kind := o.git("rev-parse", "main:a"), "100644 blob"
	for range 12 {
		var listing strings.Builder
		for name := range 10 {
			fmt.Fprintf(&listing, "%s %s\t%d\n", kind, id, name)
		}
		command := exec.CommandContext(t.Context(), o.program, "mktree")
		command.Dir, command.Stdin = o.dir, strings.NewReader(listing.String())
		made, err := command.Output()
		require.NoError(t, err)
		id, kind = strings.TrimSpace(string(made)), "040000 tree"
	}
	o.git("update-ref", "refs/pull/1/head", o.git("commit-tree", "-p", base, "-m", "A trillion files", id))
	head, err := mirror.FetchPull(t.Context(), 1)
	require.NoError(t, err)

	_, _, err = mirror.Merge(t.Context(), base, head)
	requireLimit(t, err, "limit of 1000 files and folders")
	_, err = mirror.Tree(t.Context(), head)
	requireLimit(t, err, "limit of 1000 files and folders")
}

func TestOnlyTheStartOfAHugeFileCanBeRead(t *testing.T) {
	o := newOrigin(t)
	large := noise(1, 2*mebibyte)
	head := o.commit(map[string]string{"huge": "start" + strings.Repeat("0", 65*mebibyte), "large": large})
	tree := openTree(t, o.mirror("main"), head)

	_, err := fs.ReadFile(tree, "huge")
	requireLimit(t, err, "larger than the limit of 64 MiB")
	for name, want := range map[string]string{"huge": "start", "large": large} {
		file, err := tree.Open(name)
		require.NoError(t, err)
		start := make([]byte, len(want))
		_, err = io.ReadFull(file, start)
		require.NoError(t, err)
		require.True(t, want == string(start), name)
		_, err = io.Copy(io.Discard, file)
		require.Equal(t, name == "huge", git.IsLimit(err), err)
		require.NoError(t, file.Close())
	}
}

func TestAFullMirrorRefusesPullRequestsUntilOldOnesGo(t *testing.T) {
	o, mirror, base := smallMirror(t)
	var heads []string
	for number := range 4 {
		heads = append(heads, o.pull(number, map[string]string{"b": noise(byte(number), mebibyte*3/4)}))
	}
	for number := range 3 {
		_, err := mirror.FetchPull(t.Context(), number)
		require.NoError(t, err)
	}
	_, err := mirror.FetchPull(t.Context(), 3)
	requireLimit(t, err, "limit of 2 MiB for a mirror")
	merged := o.commit(map[string]string{"a": "merged"})
	_, err = mirror.FetchBranch(t.Context(), "main")
	require.NoError(t, err)

	mirror.Age()
	for _, pack := range o.packs("*") {
		require.NoError(t, os.Chtimes(pack, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	_, err = mirror.FetchPull(t.Context(), 3)
	require.NoError(t, err)
	for commit, kept := range map[string]bool{base: true, merged: true, heads[0]: false, heads[3]: true} {
		found, err := mirror.Contains(t.Context(), commit, commit)
		require.NoError(t, err)
		require.Equal(t, kept, found)
	}
}

func TestPacksAreJoined(t *testing.T) {
	o, mirror, _ := smallMirror(t)
	for number := range 52 {
		head := o.git("commit-tree", "-p", "main", "-m", fmt.Sprint(number), "main^{tree}")
		o.git("update-ref", "refs/pull/1/head", head)
		_, err := mirror.FetchPull(t.Context(), 1)
		require.NoError(t, err)
	}
	require.Less(t, len(o.packs("*.pack")), 10)
}

func TestASlowPullRequestDelaysNoBranch(t *testing.T) {
	o := newOrigin(t)
	o.commit(map[string]string{"a": "a"})
	o.pull(1, map[string]string{"b": "b"})
	var calls atomic.Int32
	stalled, release := make(chan struct{}), make(chan struct{})
	o.remote.Token = func(context.Context) (string, error) {
		if calls.Add(1) == 1 {
			close(stalled)
			<-release
		}
		return token, nil
	}
	mirror := o.mirror()
	var fetching sync.WaitGroup
	var pullErr error
	fetching.Go(func() { _, pullErr = mirror.FetchPull(t.Context(), 1) })
	<-stalled
	_, err := mirror.FetchBranch(t.Context(), "main")
	close(release)
	fetching.Wait()
	require.NoError(t, err)
	require.NoError(t, pullErr)
}
