package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// folder keeps objects as files. It stands in for gocloud's fileblob, which lets several processes create one key,
// never syncs, and reads a whole tree to list its first key. Names that start with a dot are not objects.
type folder struct {
	root string
	// ready holds the directories that this process knows to be durable.
	ready sync.Map
}

func (f *folder) path(key string) string { return filepath.Join(f.root, filepath.FromSlash(key)) }

func (f *folder) read(_ context.Context, key string) ([]byte, error) {
	file, err := os.Open(f.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errAbsent
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readSized(key, file, info.Size())
}

// create uses a hard link, which unlike a rename fails if the name is taken.
func (f *folder) create(_ context.Context, key string, data []byte) error {
	if err := f.makeDir(filepath.Dir(f.path(key))); err != nil {
		return err
	}
	err := publish(f.path(key), data, os.Link)
	if errors.Is(err, fs.ErrExist) {
		return errTaken
	}
	return err
}

func (f *folder) put(_ context.Context, key string, data []byte) error {
	if err := f.makeDir(filepath.Dir(f.path(key))); err != nil {
		return err
	}
	return publish(f.path(key), data, os.Rename)
}

func (f *folder) remove(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncDir(filepath.Dir(f.path(key)))
}

func (f *folder) children(ctx context.Context, prefix string) (names []string, err error) {
	entries, err := f.entries(prefix)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
			continue
		}
		// As in a bucket, a directory exists only while it holds an object.
		err := f.walk(ctx, prefix+entry.Name()+"/", func(string) bool {
			names = append(names, entry.Name()+"/")
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (f *folder) walk(_ context.Context, prefix string, visit func(string) bool) error {
	_, err := f.descend(prefix, visit)
	return err
}

func (f *folder) descend(prefix string, visit func(string) bool) (more bool, err error) {
	entries, err := f.entries(prefix)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			more, err = f.descend(prefix+entry.Name()+"/", visit)
		} else {
			more = visit(prefix + entry.Name())
		}
		if !more {
			return false, err
		}
	}
	return true, nil
}

func (f *folder) entries(prefix string) (visible []fs.DirEntry, err error) {
	entries, err := os.ReadDir(f.path(prefix))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			visible = append(visible, entry)
		}
	}
	return visible, err
}

func (f *folder) close() error { return nil }

// makeDir makes a private directory and its parents, durably. Within the root it syncs those that exist too, since
// the process that made them may not have got that far.
func (f *folder) makeDir(dir string) error {
	_, ready := f.ready.Load(dir)
	if _, err := os.Stat(dir); err == nil && (ready || len(dir) <= len(f.root)) {
		return nil
	}
	parent := filepath.Dir(dir)
	if err := f.makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// The root may hold the user's own files, so it is each directory in it that hides from git.
	if parent == f.root {
		if err := publish(filepath.Join(dir, ".gitignore"), []byte("*\n"), os.Rename); err != nil {
			return err
		}
	}
	if err := syncDir(parent); err != nil {
		return err
	}
	f.ready.Store(dir, true)
	return nil
}

// publish gives a file its name only once all of it is on disk.
func publish(path string, data []byte, name func(from, to string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := name(draft.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err == nil {
		err = errors.Join(dir.Sync(), dir.Close())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnsynced, err)
	}
	return nil
}
