package git

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// The limits of a mirror. docs/limits.md lists them.
const (
	// maxFileSize is far above any Pkl file or schema, and keeps one blob from filling the service's memory.
	maxFileSize = 64 << 20
	// maxListing bounds the paths of a tree. A few small trees that name each other can list billions.
	maxListing = 256 << 20
	// maxLinks is how many symbolic links one path may pass through, and maxLinkSize the longest, as on Linux.
	maxLinks    = 40
	maxLinkSize = 4096
	// maxSeconds bounds the processor time of a git that works on a pull request's commits.
	maxSeconds = 300
)

// limits holds those that take gigabytes to reach, so that a test can set smaller ones.
type limits struct {
	// branchFetch and pullFetch bound the bytes that one fetch brings, as git compresses them.
	branchFetch, pullFetch int64
	// memory bounds a git that works on a pull request's commits, since a small pack can hold a huge object.
	memory int64
	// mirror is the size past which pull requests are not fetched, and slack the growth that is not worth collecting.
	mirror, slack int64
	entries       int
}

var defaultLimits = limits{
	branchFetch: 16 << 30, pullFetch: 1 << 30, memory: 2 << 30, mirror: 32 << 30, slack: 1 << 30, entries: 2_000_000,
}

// LimitError says which limit a commit or a repository passes. Trying again at once would only repeat the work.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// IsLimit reports whether an error is due to a LimitError.
func IsLimit(err error) bool {
	_, found := errors.AsType[LimitError](err)
	return found
}

func limitf(format string, args ...any) error { return LimitError(fmt.Sprintf(format, args...)) }

// within has the kernel bound a command, since git has no setting for the size of a fetch. Zero is no bound.
func within(command *exec.Cmd, fileSize, memory int64) *exec.Cmd {
	// Without the signal, git says which write failed.
	script := "trap '' XFSZ; ulimit -c 0; "
	if fileSize > 0 {
		script += fmt.Sprintf("ulimit -f %d; ", fileSize/512)
	}
	if memory > 0 {
		script += fmt.Sprintf("ulimit -d %d; ulimit -S -t %d; ", memory>>10, maxSeconds)
	}
	// A bound that cannot be set is lower already, or is one that the system lacks.
	command.Path = "/bin/sh"
	command.Args = slices.Concat([]string{"sh", "-c", "{ " + script + `} 2>/dev/null; exec git "$@"`}, command.Args)
	return command
}

// explain names the bound that a command ran into, if it did.
func explain(err error, fileSize, memory int64) error {
	if err == nil {
		return nil
	}
	switch said := strings.ToLower(err.Error()); {
	case fileSize > 0 && strings.Contains(said, "file too large"):
		return limitf("the commits to fetch are larger than the limit of %d MiB", fileSize>>20)
	case memory > 0 && strings.Contains(said, "out of memory"):
		return limitf("git needs more than its memory limit of %d MiB for these commits", memory>>20)
	case memory > 0 && (strings.Contains(said, strings.ToLower(syscall.SIGXCPU.String())) || strings.Contains(said, "died of signal 24")):
		return limitf("git needs more than its time limit of %d seconds for these commits", maxSeconds)
	}
	return err
}
