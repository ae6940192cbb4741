package local

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// file is what a regular file holds.
type file struct {
	text string
	mode permissions
	// owner is nil for a file that does not exist yet.
	owner *owner
}

type owner struct{ user, group int }

func unixFacts(info fs.FileInfo) (permissions, owner) {
	stat := info.Sys().(*syscall.Stat_t)
	return permissions(stat.Mode) & allPermissions, owner{user: int(stat.Uid), group: int(stat.Gid)}
}

func (f folder) readFile(name string) (file, error) {
	seen, err := f.expect(name, 0)
	if err != nil {
		return file{}, err
	}
	// Without O_NONBLOCK, a FIFO that took the file's place just now would block the open for ever.
	handle, err := f.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return file{}, err
	}
	defer handle.Close()
	opened, err := handle.Stat()
	if err != nil {
		return file{}, err
	}
	if err := checkSame(seen, opened); err != nil {
		return file{}, err
	}
	var text bytes.Buffer
	text.Grow(int(min(opened.Size(), maxFileBytes)) + bytes.MinRead)
	if _, err := text.ReadFrom(io.LimitReader(handle, maxFileBytes+1)); err != nil {
		return file{}, err
	}
	if text.Len() > maxFileBytes {
		return file{}, fmt.Errorf("%q %w", name, errTooLarge)
	}
	mode, owner := unixFacts(opened)
	return file{text: text.String(), mode: mode, owner: &owner}, nil
}

// writeScratch leaves a complete, stamped and durable copy under the attempt's scratch name, or nothing.
func (f folder) writeScratch(attempt attempt, contents file) error {
	// The copy stays private until it has its final owner and mode.
	handle, err := f.OpenFile(attempt.scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = fill(handle, contents)
	if err == nil {
		err = attempt.stamp(f, attempt.scratch)
	}
	if err == nil {
		err = handle.Sync()
	}
	if err = errors.Join(err, handle.Close()); err != nil {
		return errors.Join(err, f.discard(attempt.scratch))
	}
	return nil
}

func fill(handle *os.File, contents file) error {
	if _, err := handle.WriteString(contents.text); err != nil {
		return err
	}
	if contents.owner != nil {
		info, err := handle.Stat()
		if err != nil {
			return err
		}
		if _, current := unixFacts(info); current != *contents.owner {
			if err := handle.Chown(contents.owner.user, contents.owner.group); err != nil {
				return fmt.Errorf("keeping the file's owner: %w", err)
			}
		}
	}
	return handle.Chmod(contents.mode.fileMode())
}

// replaceFile swaps the file in one step, so that a reader sees the old text or the new.
func (f folder) replaceFile(name string, attempt attempt, contents file) error {
	if err := f.writeScratch(attempt, contents); err != nil {
		return err
	}
	if err := f.Rename(attempt.scratch, name); err != nil {
		return errors.Join(err, f.discard(attempt.scratch))
	}
	return f.sync()
}
