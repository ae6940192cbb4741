package rig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// LocalRoot returns the folder in which the local plugin keeps a repository's files.
func (s *Service) LocalRoot(repo *fakegithub.Repository) string {
	return filepath.Join(s.path("files"), strconv.FormatInt(repo.ID, 10))
}

// Disk returns the files under LocalRoot, by slash-separated path. Call it when no apply is running.
func (s *Service) Disk(repo *fakegithub.Repository) fakegithub.Files {
	s.host.Helper()
	root, files := os.DirFS(s.LocalRoot(repo)), fakegithub.Files{}
	s.must(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "." && errors.Is(err, fs.ErrNotExist) {
			return fs.SkipAll
		}
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	}))
	return files
}
