package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
)

// eachRecord runs a command and hands over each NUL-terminated record that it prints, up to limit bytes in all.
func eachRecord(command *exec.Cmd, limit int64, take func(record string) error) error {
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	limited := &io.LimitedReader{R: stdout, N: limit}
	records := bufio.NewReader(limited)
	for err == nil {
		var record string
		if record, err = records.ReadString(0); err == nil {
			err = take(strings.TrimSuffix(record, "\x00"))
		}
	}
	// Closing the pipe ends a git that has more to say.
	stdout.Close()
	exit := command.Wait()
	switch {
	case limited.N == 0:
		return limitf("the list is longer than the limit of %d MiB", limit>>20)
	case errors.Is(err, io.EOF):
		return exit
	}
	return err
}

// blobReader reads objects through one `git cat-file --batch`, which spares a process for each file.
type blobReader struct {
	mutex    sync.Mutex
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func startBlobReader(command *exec.Cmd) (*blobReader, error) {
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &blobReader{command: command, requests: requests, answers: bufio.NewReader(answers)}, command.Start()
}

func (r *blobReader) read(id string, size int64) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, err := fmt.Fprintln(r.requests, id); err != nil {
		return nil, fmt.Errorf("asking git for %s: %w", id, err)
	}
	header, err := r.answers.ReadString('\n')
	if err != nil || header != fmt.Sprintf("%s blob %d\n", id, size) {
		return nil, errors.Join(fmt.Errorf("asked for %s, git answered %q", id, header), err)
	}
	// A line break follows the content.
	content := make([]byte, size+1)
	if _, err := io.ReadFull(r.answers, content); err != nil {
		return nil, fmt.Errorf("reading %s from git: %w", id, err)
	}
	return content[:size], nil
}

func (r *blobReader) close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.requests.Close()
	return r.command.Wait()
}
