package fakegithub

import (
	"slices"

	"github.com/google/go-github/v62/github"
)

func (r *Repository) queueSuite(sha string) { r.queuedSuites = append(r.queuedSuites, sha) }

// SuiteIsQueued reports whether a re-run on a commit is unanswered. As on GitHub, asking for one resets the commit's
// check suite and leaves its runs as they are.
func (r *Repository) SuiteIsQueued(ref string) bool {
	r.server.host.Helper()
	defer r.server.lock()()
	return slices.Contains(r.queuedSuites, r.mustResolve(ref))
}

// RerequestSuite presses "Re-run all checks" on the head of a branch.
func (p *Person) RerequestSuite(branch string) {
	p.server.host.Helper()
	defer p.act(Write)()
	sha := p.repo.mustResolve(branch)
	pulls := filter(p.repo.pulls(), func(on *pull) bool { return on.view().Open && on.headRepo == p.repo && on.headSHA == sha })
	p.repo.queueSuite(sha)
	p.repo.emit(p.account, "check_suite", event{Action: "rerequested", CheckSuite: &github.CheckSuite{
		HeadBranch: &branch, HeadSHA: &sha, App: p.server.appJSON(), PullRequests: convert(pulls, (*pull).listedJSON),
	}})
}
