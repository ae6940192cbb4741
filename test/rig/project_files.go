package rig

import (
	"io/fs"
	"os"

	"github.com/stretchr/testify/require"
)

// Files returns the text of every file in the project, by its path.
func (p *Project) Files() map[string]string {
	files := map[string]string{}
	require.NoError(p.t, fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = p.Read(name)
		}
		return err
	}))
	return files
}
