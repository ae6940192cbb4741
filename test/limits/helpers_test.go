package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

type files = fakegithub.Files

// forma declares the stack app, and a class of file whose content others can refer to.
func forma(entries ...string) files {
	return files{"app.pkl": `amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@local/fs.pkl"

local class Outputs extends fs.PathOutputs { content: formae.Resolvable = ref("Content") }
local class File extends fs.File { local self = this; hidden res: Outputs = new { owner = self }; label = self.name }

forma {
  new formae.Stack { label = "app" }
  new formae.Target { label = "here"; config = new fs.Config {} }
  ` + strings.Join(entries, "\n  ") + "\n}\n"}
}

func holding(expression string) string {
	return `new File { name = "a"; content = ` + expression + ` }`
}

// repository is one that a service serves, with a person who writes to it.
type repository struct {
	*fakegithub.Repository
	t        *testing.T
	service  *rig.Service
	writer   *fakegithub.Person
	branches int
}

// serve starts one service for two repositories.
func serve(t *testing.T, variables ...string) (first, second *repository) {
	hub := fakegithub.Start(t)
	one, two := hub.CreateRepository("acme/one", files{"README.md": ""}), hub.CreateRepository("acme/two", files{"README.md": ""})
	service := rig.NewService(t, hub, one, two)
	service.Env = variables
	service.Start()
	service.Settle()
	at := func(repo *fakegithub.Repository) *repository {
		return &repository{Repository: repo, t: t, service: service, writer: repo.AddUser("writer", fakegithub.Write)}
	}
	return at(one), at(two)
}

func (r *repository) open(edits ...fakegithub.Edit) int {
	r.branches++
	branch := fmt.Sprint("change-", r.branches)
	r.writer.Commit(branch, "Change", edits...)
	return r.writer.OpenPull(branch, "Change")
}

func (r *repository) awaitCheck(ref, conclusion, words string) {
	r.t.Helper()
	run := r.service.WaitForCheck(r.Repository, ref)
	said := run.Title + run.Summary + run.Text
	require.Equal(r.t, conclusion, run.Conclusion, said)
	require.Contains(r.t, said, words)
}

// propose opens a pull request and waits for its check.
func (r *repository) propose(conclusion, words string, edits ...fakegithub.Edit) int {
	r.t.Helper()
	pull := r.open(edits...)
	r.awaitCheck(r.Pull(pull).HeadSHA, conclusion, words)
	return pull
}

// merge requires that a pull request is applied, and that a second simulation is empty.
func (r *repository) merge(pull int) {
	r.t.Helper()
	r.writer.Merge(pull, fakegithub.Squash)
	r.service.WaitForComment(r.Repository, pull, "Applied")
	r.writer.Rerequest(r.service.WaitForCheck(r.Repository, fakegithub.DefaultBranch).ID)
	r.service.WaitUntil("a second simulation is empty", func() bool {
		return strings.Contains(r.service.WaitForCheck(r.Repository, fakegithub.DefaultBranch).Title, "Nothing to apply")
	})
}

// wrap returns a program that runs a line of shell and then the real one.
func wrap(t *testing.T, program, line string) string {
	wrapper := filepath.Join(t.TempDir(), filepath.Base(program))
	require.NoError(t, os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\n%s\nexec %q \"$@\"\n", line, program), 0o700))
	return wrapper
}
