package main

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEditClearsWhatAKilledEditOfItsFileLeft(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer root.Close()
	edit, other := fileEdit{name: "a.pkl", before: []byte("old"), after: []byte("new")}, fileEdit{name: "b.pkl"}
	for _, name := range []string{edit.name, edit.partialPrefix() + "KILLED", other.partialPrefix() + "RUNNING"} {
		require.NoError(t, root.WriteFile(name, edit.before, 0o600))
	}

	require.NoError(t, edit.write(root))
	left, err := fs.Glob(root.FS(), "*")
	require.NoError(t, err)
	require.Equal(t, []string{other.partialPrefix() + "RUNNING", edit.name}, left)
}
