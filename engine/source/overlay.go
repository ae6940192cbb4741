package source

import (
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"
)

// Overlay returns the project as it would be with the files written. Links and confinement stay the project's own.
func Overlay(project fs.FS, files map[string][]byte) fs.FS {
	written := make(fstest.MapFS, len(files))
	for name, data := range files {
		written[name] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	return overlay{project, written}
}

type overlay struct {
	project fs.FS
	written fstest.MapFS
}

// lookUp asks the project, and the written files about themselves and the folders that only they have.
func lookUp[T any](o overlay, name string, ask func(fs.FS, string) (T, error)) (T, error) {
	if o.written[name] != nil {
		return ask(o.written, name)
	}
	found, err := ask(o.project, name)
	if err != nil {
		if _, missing := o.written.Stat(name); missing == nil {
			return ask(o.written, name)
		}
	}
	return found, err
}

func (o overlay) Open(name string) (fs.File, error)      { return lookUp(o, name, fs.FS.Open) }
func (o overlay) Stat(name string) (fs.FileInfo, error)  { return lookUp(o, name, fs.Stat) }
func (o overlay) Lstat(name string) (fs.FileInfo, error) { return lookUp(o, name, fs.Lstat) }
func (o overlay) ReadLink(name string) (string, error)   { return lookUp(o, name, fs.ReadLink) }

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := lookUp(o, name, fs.ReadDir)
	added, _ := o.written.ReadDir(name) // Most folders have no written file.
	entries = slices.Concat(entries, added)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}
