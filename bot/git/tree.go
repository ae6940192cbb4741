package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
)

var (
	errEscapes   = errors.New("a symbolic link leads outside the repository")
	errLinkLoop  = errors.New("too many levels of symbolic links")
	errFileLarge = limitf("the file is larger than the limit of %d MiB", maxFileSize>>20)
	errLinkLarge = limitf("a symbolic link is longer than the limit of %d bytes", maxLinkSize)
)

// Tree is the tracked files of a commit, byte for byte as git stores them. Symbolic links are followed while they
// stay inside it, and submodules are left out. It is safe for concurrent use.
type Tree struct {
	entries map[string]*entry
	blobs   *blobReader
	// printer prepares a git that prints one blob.
	printer func(id string) *exec.Cmd
}

// Tree opens the files of a commit or tree. They can be read until Close or the end of ctx.
func (m *Mirror) Tree(ctx context.Context, id string) (*Tree, error) {
	tree := &Tree{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	tree.printer = func(id string) *exec.Cmd { return m.command(ctx, "cat-file", "blob", id) }
	if err := m.list(ctx, id, tree.add, "-l"); err != nil {
		return nil, err
	}
	for _, entry := range tree.entries {
		slices.SortFunc(entry.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	var err error
	tree.blobs, err = startBlobReader(m.command(ctx, "cat-file", "--batch"))
	return tree, err
}

// list hands over a record for each file and folder of a commit or tree, within the limits.
func (m *Mirror) list(ctx context.Context, id string, take func(record string) error, format string) error {
	count := 0
	command := m.command(ctx, "ls-tree", "-r", "-t", "-z", format, "--end-of-options", id)
	err := eachRecord(command, maxListing, func(record string) error {
		if count++; count > m.limits.entries {
			return limitf("there are more than the limit of %d files and folders", m.limits.entries)
		}
		return take(record)
	})
	if err != nil {
		return fmt.Errorf("listing the files of %s: %w", id, err)
	}
	return nil
}

// add takes one record of ls-tree, which lists a folder before what it holds.
func (t *Tree) add(record string) error {
	header, name, _ := strings.Cut(record, "\t")
	fields := strings.Fields(header)
	parent := t.entries[path.Dir(name)]
	if len(fields) != 4 || !fs.ValidPath(name) || parent == nil || t.entries[name] != nil {
		return fmt.Errorf("%q cannot be the name of a file", name)
	}
	added := &entry{name: path.Base(name), id: fields[2], path: name, gitMode: fields[0]}
	switch fields[0] {
	case "160000":
		return nil
	case "040000":
		added.mode = fs.ModeDir
	case "120000":
		added.mode = fs.ModeSymlink
	}
	if !added.IsDir() {
		var err error
		if added.size, err = strconv.ParseInt(fields[3], 10, 64); err != nil {
			return err
		}
	}
	t.entries[name] = added
	parent.children = append(parent.children, fs.FileInfoToDirEntry(added))
	return nil
}

// Close ends the process that reads the files.
func (t *Tree) Close() error { return t.blobs.close() }

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	found, err := t.resolve(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	info := *found
	info.name = path.Base(name)
	if found.IsDir() {
		return &directory{entry: &info, unread: found.children}, nil
	}
	if found.size > smallFile {
		return &largeFile{info: &info, command: t.printer(found.id)}, nil
	}
	content, err := t.blobs.read(found.id, found.size)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{info: &info, Reader: bytes.NewReader(content)}, nil
}

// ReadFile implements fs.ReadFileFS, whose fallback would make room for a file of any size.
func (t *Tree) ReadFile(name string) (content []byte, err error) {
	found, err := t.resolve(name)
	switch {
	case err != nil:
	case found.IsDir():
		err = fs.ErrInvalid
	case found.size > maxFileSize:
		err = errFileLarge
	default:
		content, err = t.blobs.read(found.id, found.size)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return content, nil
}

// placeOf returns the path at which a file is written, and its mode there.
func (t *Tree) placeOf(name string) (place, gitMode string, err error) {
	found, err := t.resolve(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return name, "100644", nil
	case err != nil:
		return "", "", err
	case found.IsDir():
		return "", "", fs.ErrInvalid
	}
	return found.path, found.gitMode, nil
}

// resolve walks a path a step at a time, as a kernel does, with a link's target in place of the link.
func (t *Tree) resolve(name string) (*entry, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	at, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		found := t.entries[next]
		switch {
		case next == "..":
			return nil, errEscapes
		case found == nil:
			return nil, fs.ErrNotExist
		case found.mode != fs.ModeSymlink:
			at = next
			continue
		}
		if links++; links > maxLinks {
			return nil, errLinkLoop
		}
		if found.size > maxLinkSize {
			return nil, errLinkLarge
		}
		target, err := t.blobs.read(found.id, found.size)
		if err != nil {
			return nil, err
		}
		if path.IsAbs(string(target)) {
			return nil, errEscapes
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return t.entries[at], nil
}
