package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/trueup-iac/trueup/plugins/resource"
)

const directoryMode = 0o755

// tree opens the directories of one target. os.Root alone would follow a link that stays inside the plugin's root,
// which could still lead into .git or another target, so tree walks one element at a time and follows none.
type tree struct {
	root *os.Root
	// folder is the target's root, as a path from root.
	folder string
}

// folder is an open directory.
type folder struct {
	*os.Root
	// shared is set for the plugin's root, which outlives the call.
	shared bool
}

func (f folder) release() {
	if !f.shared {
		_ = f.Close() // Nothing was written through the handle itself.
	}
}

// open opens a directory by its path from the target's root. With create, it makes what is missing.
func (t tree) open(directory string, create bool) (folder, error) {
	current := folder{Root: t.root, shared: true}
	full := path.Join(t.folder, directory)
	if full == "." {
		return current, nil
	}
	for name := range strings.SplitSeq(full, "/") {
		next, err := current.enter(name, create)
		current.release()
		if err != nil {
			return folder{}, fmt.Errorf("opening directory %q: %w", full, err)
		}
		current = next
	}
	return current, nil
}

func (f folder) enter(name string, create bool) (folder, error) {
	seen, err := f.expect(name, fs.ModeDir)
	if create && errors.Is(err, fs.ErrNotExist) {
		if err := f.Mkdir(name, directoryMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return folder{}, err
		}
		if err := f.sync(); err != nil {
			return folder{}, err
		}
		seen, err = f.expect(name, fs.ModeDir)
	}
	if err != nil {
		return folder{}, err
	}
	root, err := f.OpenRoot(name)
	if err != nil {
		return folder{}, err
	}
	opened, err := root.Stat(".")
	if err == nil {
		err = checkSame(seen, opened)
	}
	if err != nil {
		return folder{}, errors.Join(err, root.Close())
	}
	return folder{Root: root}, nil
}

// expect looks at an entry without following it, and refuses one of another type.
func (f folder) expect(name string, fileType fs.FileMode) (fs.FileInfo, error) {
	info, err := f.Lstat(name)
	if err != nil {
		return nil, err
	}
	if actual := info.Mode().Type(); actual != fileType {
		return nil, fmt.Errorf("%q is %s, not %s", name, typeName(actual), typeName(fileType))
	}
	return info, nil
}

// checkSame notices an entry that was swapped, perhaps for a link, between looking at it and opening it.
func checkSame(seen, opened fs.FileInfo) error {
	if os.SameFile(seen, opened) && seen.Mode().Type() == opened.Mode().Type() {
		return nil
	}
	return resource.Errorf(resource.Transient, "%q was replaced while it was being opened", seen.Name())
}

func typeName(fileType fs.FileMode) string {
	switch fileType {
	case 0:
		return "a regular file"
	case fs.ModeDir:
		return "a directory"
	case fs.ModeSymlink:
		return "a symbolic link"
	}
	return "a special file"
}

// sync makes changes to the directory's entries durable.
func (f folder) sync() error {
	handle, err := f.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}

// entries returns the directory's entries in order of name.
func (f folder) entries() ([]fs.DirEntry, error) { return fs.ReadDir(f.FS(), ".") }

// discard removes an entry if it is there.
func (f folder) discard(name string) error {
	if err := f.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
