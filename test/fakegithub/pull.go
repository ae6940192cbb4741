package fakegithub

import (
	"fmt"

	"github.com/google/go-github/v62/github"
)

type pull struct {
	*issue
	// pullID differs from the id of the issue, as on GitHub.
	pullID                 int64
	headRepo               *Repository
	headBranch, baseBranch string
	draft                  bool
	// As on GitHub, baseSHA and the test merge do not follow the base branch until the head moves.
	headSHA, baseSHA string
	// mergeSHA is the test merge, empty on a conflict, and after merging the base's new tip.
	mergeSHA string
	mergedBy *account
	// commits are those under review, and landed those that merging added to the base.
	commits, landed []string
}

func (r *Repository) pulls() []*pull {
	issues := filter(r.issues, func(i *issue) bool { return i.pull != nil })
	return convert(issues, func(i *issue) *pull { return i.pull })
}

func (p *pull) label() string { return p.headRepo.Owner + ":" + p.headBranch }

func (p *pull) ref(name string) string { return fmt.Sprintf("refs/pull/%d/%s", p.number, name) }

// openPull numbers and announces p, of which the head, base and draft flag are set.
func (r *Repository) openPull(who *account, p *pull, title, body string) error {
	if err := r.checkOpenable(p); err != nil {
		return err
	}
	p.issue, p.pullID = r.addIssue(who, title, body), r.server.nextID()
	p.pull = p
	if err := p.refresh(); err != nil {
		return err
	}
	p.emit(who, "opened", nil)
	return nil
}

func (r *Repository) checkOpenable(p *pull) error {
	head, base := p.headRepo.branches[p.headBranch], r.branches[p.baseBranch]
	twin := find(r.pulls(), func(other *pull) bool {
		return other.isOpen() && other.label() == p.label() && other.baseBranch == p.baseBranch
	})
	switch {
	case head == "":
		return invalid("PullRequest", "head", "invalid", "")
	case base == "":
		return invalid("PullRequest", "base", "invalid", "")
	case twin != nil:
		return invalid("PullRequest", "", "custom", "A pull request already exists for "+p.label()+".")
	case r.git.isAncestor(head, base):
		return invalid("PullRequest", "", "custom", "No commits between "+p.baseBranch+" and "+p.headBranch)
	}
	return nil
}

// refresh reads the head branch again and rebuilds refs/pull/N/head and refs/pull/N/merge.
func (p *pull) refresh() error {
	git := p.repo.git
	p.headSHA, p.baseSHA = p.headRepo.branches[p.headBranch], p.repo.branches[p.baseBranch]
	p.touch()
	_, err := git.run("fetch", p.headRepo.git.bare(), "+"+branchRef(p.headBranch)+":"+p.ref("head"))
	if err != nil {
		return err
	}
	if p.commits, err = git.between(p.baseSHA, p.headSHA); err != nil {
		return err
	}
	// A conflict is no error here: it leaves the pull request without a test merge.
	p.mergeSHA, _ = git.merge(MergeCommit, p.baseSHA, p.headSHA, "Merge "+p.headSHA+" into "+p.baseSHA)
	return git.setRef(p.ref("merge"), p.mergeSHA)
}

func (p *pull) prepareReopening() error {
	if p.mergedBy != nil {
		return invalid("PullRequest", "state", "custom", "state cannot be changed. The pull request has been merged.")
	}
	if err := p.repo.checkOpenable(p); err != nil {
		return err
	}
	if !p.headRepo.git.isAncestor(p.headSHA, p.headRepo.branches[p.headBranch]) {
		return invalid("PullRequest", "state", "custom", "state cannot be changed. The "+p.headBranch+" branch was force-pushed or recreated.")
	}
	return p.refresh()
}

func (p *pull) retarget(who *account, base string) error {
	if base == p.baseBranch {
		return nil
	}
	if !p.isOpen() {
		return invalid("PullRequest", "base", "invalid", "Cannot change the base branch of a closed pull request.")
	}
	if err := p.repo.checkOpenable(&pull{headRepo: p.headRepo, headBranch: p.headBranch, baseBranch: base}); err != nil {
		return err
	}
	from := &github.EditBase{Ref: &github.EditRef{From: new(p.baseBranch)}, SHA: &github.EditSHA{From: new(p.baseSHA)}}
	p.baseBranch = base
	if err := p.refresh(); err != nil {
		return err
	}
	p.emit(who, "edited", &github.EditChange{Base: from})
	return nil
}

func (p *pull) merge(who *account, method MergeMethod) error {
	if !p.isOpen() || p.draft {
		return fmt.Errorf("pull request %d is closed or a draft", p.number)
	}
	message := fmt.Sprintf("%s (#%d)", p.title, p.number)
	if method == MergeCommit {
		message = fmt.Sprintf("Merge pull request #%d from %s/%s\n\n%s", p.number, p.headRepo.Owner, p.headBranch, p.title)
	}
	base := p.repo.branches[p.baseBranch]
	tip, err := p.repo.git.merge(method, base, p.headSHA, message)
	if err != nil {
		return err
	}
	landed, err := p.repo.git.between(base, tip)
	if err != nil {
		return err
	}
	p.baseSHA = base
	p.recordMerge(who, tip, landed)
	if err := p.repo.git.setRef(p.ref("merge"), ""); err != nil {
		return err
	}
	p.emit(who, "closed", nil)
	return p.repo.moveBranch(who, p.baseBranch, tip)
}

func (p *pull) recordMerge(who *account, tip string, landed []string) {
	p.touch()
	p.closedAt, p.closedBy, p.mergedBy, p.mergeSHA, p.landed = p.updatedAt, who, who, tip, landed
}
