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
	// fetching keeps two fetches from racing for a ref.
	fetching sync.Mutex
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
	mirror := &Mirror{dir: dir, remote: remote}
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

// FetchBranch fetches a branch and returns its head.
func (m *Mirror) FetchBranch(ctx context.Context, name string) (string, error) {
	return m.fetch(ctx, "refs/heads/"+name, "refs/trueup/branch")
}

// FetchPull fetches a pull request, from a fork or not, and returns its head.
func (m *Mirror) FetchPull(ctx context.Context, number int) (string, error) {
	return m.fetch(ctx, fmt.Sprintf("refs/pull/%d/head", number), fmt.Sprintf("refs/trueup/pull/%d", number))
}

func (m *Mirror) fetch(ctx context.Context, theirs, ours string) (string, error) {
	m.fetching.Lock()
	defer m.fetching.Unlock()
	if _, err := m.contact(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--end-of-options", m.remote.URL, "+"+theirs+":"+ours); err != nil {
		return "", err
	}
	head, err := output(m.command(ctx, "rev-parse", "--verify", ours+"^{commit}"))
	return strings.TrimSpace(head), err
}

// contact runs a command that signs in to the remote.
func (m *Mirror) contact(ctx context.Context, args ...string) (string, error) {
	token, err := m.remote.Token(ctx)
	if err != nil {
		return "", err
	}
	command := m.command(ctx, args...)
	// Arguments are open to every user of the machine and files outlive the process, so the token goes by environment.
	command.Env = append(command.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	return output(command)
}

// Merge merges two commits without making a third. It returns the merged tree, or else the paths that conflict.
func (m *Mirror) Merge(ctx context.Context, base, head string) (tree string, conflicts []string, err error) {
	listing, err := output(m.command(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z",
		"--allow-unrelated-histories", "--end-of-options", base, head))
	fields := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
	switch {
	case err == nil:
		return fields[0], nil, nil
	case answeredNo(err) && len(fields) > 1:
		return "", fields[1:], nil
	}
	return "", nil, err
}

// Contains reports whether commit is head or one of its ancestors. A commit that the mirror lacks is neither.
func (m *Mirror) Contains(ctx context.Context, head, commit string) (bool, error) {
	_, err := output(m.command(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+"^{commit}"))
	if err == nil {
		_, err = output(m.command(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, head))
	}
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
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
	"-c", "gc.autoDetach=false",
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
		err = fmt.Errorf("git %s: %w: %s", command.Args[1+len(settings)], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(stdout), err
}

// answeredNo reports whether git ended with status 1, its way to say no. Its failures have higher ones.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
