package rig

import (
	"context"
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
	files, err := filesIn(s.LocalRoot(repo))
	s.must(err)
	return files
}

func filesIn(folder string) (fakegithub.Files, error) {
	root, files := os.DirFS(folder), fakegithub.Files{}
	return files, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "." && errors.Is(err, fs.ErrNotExist) {
			return fs.SkipAll
		}
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	})
}

// RequireConverged simulates the default branch on the command line, with the
// service's state and files, and ends the host unless there is nothing to do.
func (s *Service) RequireConverged(repo *fakegithub.Repository) {
	s.host.Helper()
	checkout := s.host.TempDir()
	for name, content := range repo.Files(fakegithub.DefaultBranch) {
		s.must(writeFile(filepath.Join(checkout, name), content))
	}
	cmd, err := command(context.Background(), checkout, s.path("home"), s.Env, []string{
		"simulate", "--detailed-exitcode", "--local-root", s.LocalRoot(repo),
		"--state", s.StateURL + "/" + strconv.FormatInt(repo.ID, 10),
	})
	s.must(err)
	result, err := capture(cmd, "")
	s.must(err)
	if result.Status != 0 {
		s.fail("a second simulation is not empty: %s", result)
	}
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
