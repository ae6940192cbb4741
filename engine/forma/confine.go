package forma

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// isPrivate reports whether a file or folder holds git's credentials or trueup's state. Some file systems ignore case.
func isPrivate(name string) bool {
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, ".trueup")
}

// confine follows the symbolic links in a name, and refuses one that leaves the tree or enters a private folder. It
// does not leave this to the fs.FS, which would follow a link into a private folder.
func confine(tree fs.FS, name string) (string, fs.FileInfo, error) {
	reached, ahead, links := ".", strings.Split(name, "/"), 0
	for len(ahead) > 0 {
		next := path.Join(reached, ahead[0])
		if !fs.ValidPath(next) {
			return "", nil, fmt.Errorf("%s leads outside the project", name)
		}
		if isPrivate(ahead[0]) {
			return "", nil, fmt.Errorf("%s is in %s, which Pkl may not read", name, ahead[0])
		}
		ahead = ahead[1:]
		info, err := fs.Lstat(tree, next)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		if err != nil {
			return "", nil, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			reached = next
			continue
		}
		target, err := fs.ReadLink(tree, next)
		if err != nil {
			return "", nil, err
		}
		if path.IsAbs(target) {
			return "", nil, fmt.Errorf("%s is a link to an absolute path, which counts as outside the project", next)
		}
		if links++; links > maxLinks {
			return "", nil, fmt.Errorf("%s passes through more than %d links", name, maxLinks)
		}
		ahead = append(strings.Split(target, "/"), ahead...)
	}
	info, err := fs.Stat(tree, reached)
	return reached, info, err
}

// list returns what a folder holds, apart from what is private.
func list(tree fs.FS, name string) ([]fs.DirEntry, error) {
	folder, _, err := confine(tree, name)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(tree, folder)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isPrivate(entry.Name()) }), err
}

// readUpTo returns the start of a file.
func readUpTo(tree fs.FS, name string, size int64) ([]byte, error) {
	reached, info, err := confine(tree, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", name)
	}
	file, err := tree.Open(reached)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, size))
}

// readFile returns a file's exact bytes.
func readFile(tree fs.FS, name string) ([]byte, error) {
	data, err := readUpTo(tree, name, maxFileSize+1)
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxFileSize>>20)
	}
	return data, err
}

// readSource returns a module's text with no byte-order mark and with LF line ends, so that how an editor saved it
// changes no value.
func readSource(tree fs.FS, name string) (string, error) {
	data, err := readFile(tree, name)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) {
		return "", fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", name)
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"), nil
}
