package rig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Project is a temporary folder in which a test runs trueup as a user would.
type Project struct {
	// Dir is the working folder of each run.
	Dir string
	// Env holds NAME=VALUE pairs that add to, or replace, those of [Environment].
	Env []string

	t    testing.TB
	home string
}

// Result is what one run of trueup printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// String shows the whole result, for the message of a failed assertion.
func (r Result) String() string {
	return fmt.Sprintf("exit status %d\n--- stdout\n%s--- stderr\n%s", r.Status, r.Stdout, r.Stderr)
}

// NewProject returns an empty project that is removed when the test ends.
func NewProject(t testing.TB) *Project {
	t.Helper()
	return &Project{Dir: t.TempDir(), t: t, home: t.TempDir()}
}

// Path returns the absolute path of a slash-separated name in the project.
func (p *Project) Path(name string) string {
	return filepath.Join(p.Dir, filepath.FromSlash(name))
}

// Write creates or overwrites a file, and makes the folders above it.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	require.NoError(p.t, writeFile(p.Path(name), content))
}

// Read returns the content of a file that must exist.
func (p *Project) Read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.Path(name))
	require.NoError(p.t, err)
	return string(content)
}

// Exists reports whether there is a file, folder or link of that name.
func (p *Project) Exists(name string) bool {
	p.t.Helper()
	_, err := os.Lstat(p.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	require.NoError(p.t, err)
	return true
}

// Command prepares a run without starting it, for tests that signal or kill trueup.
func (p *Project) Command(args ...string) *exec.Cmd {
	p.t.Helper()
	cmd, err := command(p.t.Context(), p.Dir, p.home, p.Env, args)
	require.NoError(p.t, err)
	return cmd
}

// Run runs trueup with nothing on its standard input.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return p.RunWithInput("", args...)
}

// MustRun is Run for a command that has to exit with status 0.
func (p *Project) MustRun(args ...string) Result {
	p.t.Helper()
	result := p.Run(args...)
	require.Zero(p.t, result.Status, "trueup %s: %s", strings.Join(args, " "), result)
	return result
}

// RunWithInput runs trueup with input piped to it.
func (p *Project) RunWithInput(input string, args ...string) Result {
	p.t.Helper()
	result, err := capture(p.Command(args...), input)
	require.NoError(p.t, err)
	return result
}

// capture runs cmd to its end. Any exit status is a result, and no error.
func capture(cmd *exec.Cmd, input string) (Result, error) {
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}, err
}
