package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"github.com/trueup-iac/trueup/engine/source"
)

// fileEdit is the old and the new content of one file of the project.
type fileEdit struct {
	name          string
	before, after []byte
	screen        source.Screen
}

func (f fileEdit) diff() string {
	return udiff.Unified("a/"+f.name, "b/"+f.name, f.screen.Hide(string(f.before)), f.screen.Hide(string(f.after)))
}

func changedSinceRead(name string) error { return fmt.Errorf("%s has changed since it was read", name) }

func (f fileEdit) verify(root *os.Root) error {
	present, err := root.ReadFile(f.name)
	if err == nil && !bytes.Equal(present, f.before) {
		return changedSinceRead(f.name)
	}
	return err
}

// write replaces the file in one step and keeps its mode.
func (f fileEdit) write(root *os.Root) error {
	info, err := root.Stat(f.name)
	if err != nil {
		return err
	}
	partial := path.Join(path.Dir(f.name), f.partialPrefix()+rand.Text())
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.name, err)
	}
	defer func() { _ = root.Remove(partial) }() // It is gone if all went well.
	_, err = file.Write(f.after)
	if err := errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", f.name, err)
	}
	if err := f.verify(root); err != nil {
		return err
	}
	if err := root.Rename(partial, f.name); err != nil {
		return err
	}
	f.removePartials(root)
	return nil
}

// partialPrefix is of one length, however long the file's name is.
func (f fileEdit) partialPrefix() string {
	return fmt.Sprintf(".partial-%08x-", crc32.ChecksumIEEE([]byte(path.Base(f.name))))
}

// removePartials clears what killed edits of the file left. One that is still running would find the file changed.
func (f fileEdit) removePartials(root *os.Root) {
	siblings, _ := fs.ReadDir(root.FS(), path.Dir(f.name))
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), f.partialPrefix()) {
			_ = root.Remove(path.Join(path.Dir(f.name), sibling.Name()))
		}
	}
}

// projectFS leaves out ReadFile, so that every read goes through Open.
type projectFS interface {
	fs.StatFS
	fs.ReadDirFS
	fs.ReadLinkFS
}

// watchedFS notes each file as it is first opened. Working out an edit takes seconds, in which a person may save.
type watchedFS struct {
	projectFS
	mutex sync.Mutex
	first map[string]fs.FileInfo
}

func watch(root *os.Root) *watchedFS {
	files, _ := root.FS().(projectFS) // Package os promises these methods.
	return &watchedFS{projectFS: files, first: map[string]fs.FileInfo{}}
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	w.mutex.Lock()
	if w.first[name] == nil {
		w.first[name], _ = w.Stat(name) // Open is about to fail in the same way.
	}
	w.mutex.Unlock()
	return w.projectFS.Open(name)
}

// asFirstRead returns a file's content, and fails if that is no longer what was first read.
func (w *watchedFS) asFirstRead(name string) ([]byte, error) {
	content, err := fs.ReadFile(w, name)
	if err != nil {
		return nil, err
	}
	now, err := w.Stat(name)
	if err != nil {
		return nil, err
	}
	if first := w.first[name]; first == nil || first.Size() != now.Size() || !first.ModTime().Equal(now.ModTime()) {
		return nil, changedSinceRead(name)
	}
	return content, nil
}
