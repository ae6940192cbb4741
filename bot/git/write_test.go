package git_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot/git"
)

func TestACommitKeepsModesAndLinksAndAPushLosesNobodysCommit(t *testing.T) {
	o, ctx := newOrigin(t), t.Context()
	o.git("config", "http.receivepack", "true")
	o.commit(map[string]string{"run.pkl": "old", "real/é x.pkl": "old", "link.pkl": "-> real/é x.pkl"})
	o.git("update-index", "--chmod=+x", "run.pkl")
	o.git("commit", "--message", "executable")
	mirror, err := git.Open(ctx, o.mirrorDir, o.remote)
	require.NoError(t, err)
	base, err := mirror.FetchBranch(ctx, "main")
	require.NoError(t, err)

	edit, err := mirror.Commit(ctx, base, map[string][]byte{"run.pkl": []byte("a\r\nb"), "link.pkl": []byte("new")}, "Edit")
	require.NoError(t, err)
	require.NoError(t, mirror.Push(ctx, "edit", "", edit))
	require.Equal(t, "a\r\nb", o.git("show", "edit:run.pkl"))
	require.Equal(t, "new", o.git("show", "edit:real/é x.pkl"))
	require.Empty(t, o.git("diff", "--summary", "main", "edit"), "no mode changes")

	marker, err := mirror.Commit(ctx, base, nil, "Marker")
	require.NoError(t, err)
	theirs := o.git("commit-tree", "-p", edit, "-m", "Theirs", edit+"^{tree}")
	o.git("update-ref", "refs/heads/edit", theirs)
	require.Error(t, mirror.Push(ctx, "edit", edit, marker))
	require.Error(t, mirror.Push(ctx, "edit", "", marker))
	head, err := mirror.FindBranch(ctx, "edit")
	require.NoError(t, err)
	changes, err := mirror.Changes(ctx, base, head)
	require.NoError(t, err)
	require.Equal(t, []git.Change{{ID: theirs, Message: "Theirs"}, {ID: edit, Message: "Edit", Own: true}}, changes)

	require.NoError(t, mirror.Push(ctx, "edit", theirs, marker))
	require.Empty(t, o.git("diff", "main", "edit"))
	require.NoError(t, mirror.Push(ctx, "edit", marker, ""))
	head, err = mirror.FindBranch(ctx, "edit")
	require.NoError(t, err)
	require.Empty(t, head)
}
