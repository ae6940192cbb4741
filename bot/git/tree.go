package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxFileSize is far above any Pkl file or schema, and keeps one blob from filling the service's memory.
	maxFileSize = 64 << 20
	// maxListing has room for millions of paths. A few small trees that name each other can list billions.
	maxListing = 256 << 20
	// maxLinks is how many symbolic links one path may pass through, as on Linux.
	maxLinks = 40
)

var (
	errEscapes   = errors.New("a symbolic link leads outside the repository")
	errLinkLoop  = errors.New("too many levels of symbolic links")
	errFileLarge = fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)
)

// Tree is the tracked files of a commit, byte for byte as git stores them. Symbolic links are followed while they
// stay inside it, and submodules are left out. It is safe for concurrent use.
type Tree struct {
	entries map[string]*entry
	blobs   *blobReader
}

// Tree opens the files of a commit or tree. They can be read until Close or the end of ctx.
func (m *Mirror) Tree(ctx context.Context, id string) (*Tree, error) {
	tree := &Tree{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	list := m.command(ctx, "ls-tree", "-r", "-t", "-l", "-z", "--end-of-options", id)
	if err := eachRecord(list, maxListing, tree.add); err != nil {
		return nil, fmt.Errorf("listing the files of %s: %w", id, err)
	}
	for _, entry := range tree.entries {
		slices.SortFunc(entry.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	var err error
	tree.blobs, err = startBlobReader(m.command(ctx, "cat-file", "--batch"))
	return tree, err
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
	content, err := t.read(found)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{info: &info, Reader: bytes.NewReader(content)}, nil
}

func (t *Tree) read(blob *entry) ([]byte, error) {
	if blob.size > maxFileSize {
		return nil, errFileLarge
	}
	return t.blobs.read(blob.id, blob.size)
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
		target, err := t.read(found)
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
