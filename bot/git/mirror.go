// Package git is the only caller of git. It keeps a bare mirror of a repository and never checks anything out, so
// that nothing a commit holds (attributes, hooks, submodules, links) can act on the machine.
package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Remote is where a mirror fetches from and pushes to.
type Remote struct {
	URL string
	// Token is asked before each fetch and push, since tokens expire.
	Token func(context.Context) (string, error)
}

// Mirror is a bare copy of one repository. It is safe for concurrent use, by one process at a time.
type Mirror struct {
	dir    string
	remote Remote
	limits limits

	branches, pulls lane
	// writing is shared by the gits that write packs.
	writing sync.RWMutex
	upkeep  upkeep
}

// Open returns the mirror in dir, which it creates if need be.
func Open(ctx context.Context, dir string, remote Remote) (*Mirror, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the mirror's folder: %w", err)
	}
	mirror := &Mirror{
		dir: dir, remote: remote, limits: defaultLimits,
		branches: lane{used: map[string]time.Time{}}, pulls: lane{used: map[string]time.Time{}},
	}
	mirror.dropPartialPacks()
	if err := mirror.removeStaleLocks(); err != nil {
		return nil, err
	}
	if _, err := output(mirror.command(ctx, "init", "--bare", "--quiet", "--template=")); err != nil {
		return nil, err
	}
	return mirror, nil
}

// removeStaleLocks clears what a git that was killed has left, which would fail every later fetch.
func (m *Mirror) removeStaleLocks() error {
	return filepath.WalkDir(m.dir, func(path string, _ os.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		return err
	})
}

// contact runs a command that signs in to the remote.
func (m *Mirror) contact(ctx context.Context, args ...string) (string, error) {
	command, err := m.signedIn(ctx, args...)
	if err != nil {
		return "", err
	}
	return output(command)
}

func (m *Mirror) signedIn(ctx context.Context, args ...string) (*exec.Cmd, error) {
	token, err := m.remote.Token(ctx)
	if err != nil {
		return nil, err
	}
	command := m.command(ctx, args...)
	// Arguments are open to every user of the machine and files outlive the process, so the token goes by environment.
	command.Env = append(command.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	return command, nil
}

// Merge merges two commits without making a third. It returns the merged tree, or else the paths that conflict.
func (m *Mirror) Merge(ctx context.Context, base, head string) (tree string, conflicts []string, err error) {
	// Counting keeps nothing, whereas a merge holds each path that differs.
	if err := m.list(ctx, head, func(string) error { return nil }, "--name-only"); err != nil {
		return "", nil, err
	}
	listing, err := output(within(m.command(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z",
		"--allow-unrelated-histories", "--end-of-options", base, head), 0, m.limits.memory))
	fields := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
	switch {
	case err == nil:
		return fields[0], nil, nil
	case answeredNo(err) && len(fields) > 1:
		return "", fields[1:], nil
	}
	return "", nil, explain(err, 0, m.limits.memory)
}

// Contains reports whether commit is head or one of its ancestors. A commit that the mirror lacks is neither.
func (m *Mirror) Contains(ctx context.Context, head, commit string) (bool, error) {
	return contains(head, commit, func(args ...string) *exec.Cmd { return m.command(ctx, args...) })
}

// Distance counts the commits that head has and commit lacks. It orders the commits of one branch, as clocks cannot.
func (m *Mirror) Distance(ctx context.Context, head, commit string) (int, error) {
	count, err := output(m.command(ctx, "rev-list", "--count", "--end-of-options", commit+".."+head))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(count))
}

// settings come before every subcommand.
var settings = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.attributesFile=" + os.DevNull,
	// A fetch that stays one pack is one file, whose size can be bounded.
	"-c", "fetch.unpackLimit=1",
	// Each thread has a cache of its own, which counts against the bound on memory.
	"-c", "pack.threads=2",
	// A redirect would carry the token along.
	"-c", "http.followRedirects=false",
	// A stalled transfer ends after a minute, and a large one takes the time that it needs.
	"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60",
}

// inherited is all that git sees of the service's environment: how to find programs and to reach the network.
var inherited = []string{
	"PATH", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO",
	"HTTPS_PROXY", "https_proxy", "http_proxy", "NO_PROXY", "no_proxy",
}

func (m *Mirror) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", slices.Concat(settings, args)...)
	command.Dir = m.dir
	command.Env = []string{
		"GIT_DIR=" + m.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	// Asked to stop, git removes its lock files. Killed, it cannot.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 2 * time.Second
	return command
}

func output(command *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", command.Args[slices.Index(command.Args, "git")+1+len(settings)], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(stdout), err
}

// answeredNo reports whether git ended with status 1, its way to say no. Its failures have higher ones.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
