package fakegithub

import (
	"os"
	"path"
)

// Edit is part of a commit: [Files], [Remove] or [Symlink].
type Edit interface {
	apply(tree *os.Root) error
}

// Files maps slash-separated paths to contents. As an Edit it creates or overwrites them.
type Files map[string]string

func (f Files) apply(tree *os.Root) error {
	for name, content := range f {
		if err := tree.MkdirAll(path.Dir(name), 0o750); err != nil {
			return err
		}
		if err := tree.WriteFile(name, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes the file at a path.
type Remove string

func (r Remove) apply(tree *os.Root) error { return tree.Remove(string(r)) }

// Symlink adds a symbolic link.
type Symlink struct{ Path, Target string }

func (s Symlink) apply(tree *os.Root) error {
	if err := tree.MkdirAll(path.Dir(s.Path), 0o750); err != nil {
		return err
	}
	return tree.Symlink(s.Target, s.Path)
}
