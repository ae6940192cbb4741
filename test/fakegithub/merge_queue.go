package fakegithub

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// queued is a pull request in the default branch's merge queue.
type queued struct {
	pull *pull
	// base is the commit of the entry ahead, or the branch's. Head has the pull request squashed onto it.
	base, head string
}

func (q *queued) branch() string {
	return fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", q.pull.baseBranch, q.pull.number, q.base)
}

// Enqueue puts a pull request at the end of the merge queue, and returns the commit that the queue wants checked.
func (p *Person) Enqueue(number int) string {
	p.server.host.Helper()
	defer p.act(Write)()
	r := p.repo
	entry := &queued{pull: r.mustPull(number), base: r.branches[DefaultBranch]}
	p.server.expect(entry.pull.isOpen() && entry.pull.baseBranch == DefaultBranch, "pull request %d cannot be queued", number)
	if len(r.queue) > 0 {
		entry.base = r.queue[len(r.queue)-1].head
	}
	var err error
	entry.head, err = r.git.merge(Squash, entry.base, entry.pull.headSHA, fmt.Sprintf("%s (#%d)", entry.pull.title, number))
	p.server.must(err)
	r.queue = append(r.queue, entry)
	p.server.must(r.moveBranch(p.account, entry.branch(), entry.head))
	r.emit(p.account, "merge_group", event{Action: "checks_requested", MergeGroup: &github.MergeGroup{
		HeadSHA: &entry.head, HeadRef: new(branchRef(entry.branch())), BaseSHA: &entry.base, BaseRef: new(branchRef(DefaultBranch)),
	}})
	return entry.head
}

// LandQueue merges the first entries of the queue with one push, whatever their checks say.
func (p *Person) LandQueue(count int) {
	p.server.host.Helper()
	defer p.act(Write)()
	r := p.repo
	landing := r.queue[:count]
	r.queue = r.queue[count:]
	for _, entry := range landing {
		entry.pull.baseSHA = entry.base
		entry.pull.recordMerge(p.account, entry.head, []string{entry.head})
		p.server.must(r.git.setRef(entry.pull.ref("merge"), ""))
		p.server.must(r.git.setRef(branchRef(entry.branch()), ""))
		entry.pull.emit(p.account, "closed", nil)
	}
	p.server.must(r.moveBranch(p.account, DefaultBranch, landing[count-1].head))
}

// listMatchingRefs has no pages, as on GitHub.
func listMatchingRefs(c *call) error {
	branches := slices.DeleteFunc(slices.Sorted(maps.Keys(c.repo.branches)), func(branch string) bool {
		return !strings.HasPrefix(branch, c.text("*"))
	})
	return c.ok(convert(branches, c.repo.refJSON))
}
