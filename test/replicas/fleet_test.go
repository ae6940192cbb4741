package replicas

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

const main = fakegithub.DefaultBranch

// fleet is one repository and the replicas that serve it. No webhook reaches them unless the test delivers it.
type fleet struct {
	t        testing.TB
	github   *fakegithub.Server
	repo     *fakegithub.Repository
	writer   *fakegithub.Person
	replicas []*rig.Service
}

// newFleet prepares the first replica, which the others copy.
func newFleet(t testing.TB, queue string) (*fleet, *rig.Service) {
	github := fakegithub.Start(t)
	github.Webhooks.Hold()
	repo := github.CreateRepository("acme/infra", fakegithub.Files{"README.md": "infra\n"})
	first := rig.NewService(t, github, repo)
	first.Env, first.Args = []string{"TRUEUP_QUEUE=" + queue}, []string{"--metrics-listen", "127.0.0.1:0"}
	f := &fleet{t: t, github: github, repo: repo, writer: repo.AddUser("writer", fakegithub.Write)}
	return f, f.enlist(first)
}

func (f *fleet) enlist(replica *rig.Service) *rig.Service {
	f.replicas = append(f.replicas, replica)
	number := len(f.replicas)
	f.t.Cleanup(func() {
		if f.t.Failed() {
			f.t.Logf("--- replica %d\n%s", number, replica.Log())
		}
	})
	return replica
}

// start brings the fleet up to a size, and waits out the first sweeps.
func (f *fleet) start(size int) {
	for len(f.replicas) < size {
		f.enlist(f.replicas[0].Replica())
	}
	for _, replica := range f.replicas {
		replica.Start()
		replica.Settle()
	}
}

// stack returns NAME.pkl, with a file NAME-N for each content. They are far enough apart for git to merge their edits.
func stack(name string, contents ...string) fakegithub.Files {
	var entries []string
	for i, content := range contents {
		entries = append(entries, fmt.Sprintf("new fs.File {\n    label = \"%s-%d\"\n    name = label\n    content = %q\n  }", name, i, content))
	}
	return fakegithub.Files{name + ".pkl": fmt.Sprintf(`amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@local/fs.pkl"

forma {
  new formae.Stack { label = %q }
  new formae.Target { label = "here"; config = new fs.Config {} }
  %s
}
`, name, strings.Join(entries, "\n  "))}
}

// open opens a pull request that adds a stack, and returns the event that announces it.
func (f *fleet) open(name string) (int, fakegithub.Delivery) {
	f.writer.Commit(name, "Add "+name, stack(name, "1"))
	pull := f.writer.OpenPull(name, "Add "+name)
	events := f.github.Webhooks.Take()
	// A replica's own writes cause events too.
	opened := slices.IndexFunc(events, func(event fakegithub.Delivery) bool { return event.Action == "opened" })
	require.NotEqual(f.t, -1, opened)
	return pull, events[opened]
}

func (f *fleet) logs() string {
	var all strings.Builder
	for _, replica := range f.replicas {
		all.WriteString(replica.Log())
	}
	return all.String()
}

// awaitWorkOn waits until some replica has ended a task of the delivery's, which no sweep can do in its place.
func (f *fleet) awaitWorkOn(delivery fakegithub.Delivery) {
	f.t.Helper()
	f.replicas[0].WaitUntil("a task of "+delivery.ID+" ends", func() bool {
		for line := range strings.Lines(f.logs()) {
			if strings.Contains(line, delivery.ID) && strings.Contains(line, `"result":"done"`) {
				return true
			}
		}
		return false
	})
}

// requireRefusal requires that a replica on a queue does not start, and returns what it says.
func requireRefusal(t *testing.T, queue string, env ...string) string {
	t.Helper()
	project := rig.NewProject(t)
	github := fakegithub.Start(t)
	project.Write("app.pem", string(github.AppKey()))
	project.Env = append([]string{"TRUEUP_WEBHOOK_SECRET=secret"}, env...)
	result := project.Run("serve", "--listen", "127.0.0.1:0", "--github-url", github.APIURL, "--app-id", "1", "--app-key-file", "app.pem",
		"--repository", "acme/infra", "--state", "state", "--queue", queue)
	require.Equal(t, 1, result.Status, result)
	return result.Stderr
}
