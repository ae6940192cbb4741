package git

import (
	"errors"
	"io"
	"io/fs"
	"os/exec"
)

// smallFile is the most that Open reads at once. Of a larger file often only the size or the start is wanted.
const smallFile = 1 << 20

// largeFile is read through a git of its own, which the first Read starts.
type largeFile struct {
	info    *entry
	command *exec.Cmd
	content io.ReadCloser
	read    int64
}

func (f *largeFile) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *largeFile) Read(into []byte) (n int, err error) {
	if f.read > maxFileSize {
		return 0, &fs.PathError{Op: "read", Path: f.info.path, Err: errFileLarge}
	}
	if f.content == nil {
		if f.content, err = f.command.StdoutPipe(); err != nil {
			return 0, err
		}
		if err := f.command.Start(); err != nil {
			return 0, err
		}
	}
	n, err = f.content.Read(into)
	if f.read += int64(n); errors.Is(err, io.EOF) && f.read < f.info.size {
		// A git that was stopped must not pass for a shorter file.
		err = &fs.PathError{Op: "read", Path: f.info.path, Err: io.ErrUnexpectedEOF}
	}
	return n, err
}

// Close ends a git that has more to say, which is no fault.
func (f *largeFile) Close() error {
	if f.content != nil {
		_, _ = f.content.Close(), f.command.Wait()
	}
	return nil
}
