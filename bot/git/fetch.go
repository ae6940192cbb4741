package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"
)

// lane is one kind of fetch. Its mutex keeps two from racing for a ref, and a pull request's from delaying a branch's.
type lane struct {
	sync.Mutex
	// used holds when each of its refs was last fetched.
	used map[string]time.Time
}

// FetchBranch fetches a branch and returns its head.
func (m *Mirror) FetchBranch(ctx context.Context, name string) (string, error) {
	m.branches.Lock()
	defer m.branches.Unlock()
	// A branch's own name could clash with that of a deleted one, as a/b does with a.
	ours := fmt.Sprintf("refs/trueup/branches/%x", sha256.Sum256([]byte(name)))
	return m.fetch(ctx, &m.branches, "refs/heads/"+name, ours, m.limits.branchFetch, 0)
}

// FetchPull fetches a pull request, from a fork or not, and returns its head. Its base has to be fetched first.
func (m *Mirror) FetchPull(ctx context.Context, number int) (string, error) {
	m.pulls.Lock()
	defer m.pulls.Unlock()
	if err := m.makeRoom(ctx); err != nil {
		return "", err
	}
	return m.fetch(ctx, &m.pulls, fmt.Sprintf("refs/pull/%d/head", number), fmt.Sprintf("refs/trueup/pull/%d", number),
		m.limits.pullFetch, m.limits.memory)
}

func (m *Mirror) fetch(ctx context.Context, held *lane, theirs, ours string, size, memory int64) (string, error) {
	command, err := m.signedIn(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--no-auto-maintenance", "--end-of-options", m.remote.URL, "+"+theirs+":"+ours)
	if err != nil {
		return "", err
	}
	m.writing.RLock()
	_, err = output(within(command, size, memory))
	m.writing.RUnlock()
	if err != nil {
		m.dropPartialPacks()
		return "", explain(err, size, memory)
	}
	held.used[ours] = time.Now()
	head, err := output(m.command(ctx, "rev-parse", "--verify", ours+"^{commit}"))
	return strings.TrimSpace(head), err
}
