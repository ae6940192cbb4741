package fakegithub

import (
	"maps"
	"slices"
)

// moveBranch points a branch at sha, or deletes it if sha is empty, as if who had pushed that.
func (r *Repository) moveBranch(who *account, branch, sha string) error {
	if err := r.git.setRef(branchRef(branch), sha); err != nil {
		return err
	}
	return r.noticePushes(who)
}

// noticePushes finds the branches that moved, announces them and updates their pull requests.
func (r *Repository) noticePushes(who *account) error {
	before := r.branches
	after, err := r.git.branches()
	if err != nil {
		return err
	}
	r.branches = after
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, branch := range slices.Sorted(maps.Keys(all)) {
		if before[branch] == after[branch] {
			continue
		}
		if err := r.emitPush(who, branch, before[branch], after[branch]); err != nil {
			return err
		}
		if err := r.updatePulls(who, branch); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repository) updatePulls(who *account, branch string) error {
	pulls := r.pulls()
	if r.parent != nil {
		pulls = append(pulls, r.parent.pulls()...)
	}
	tip := r.branches[branch]
	for _, p := range pulls {
		isHead := p.headRepo == r && p.headBranch == branch
		isBase := p.repo == r && p.baseBranch == branch
		switch {
		case !p.isOpen() || !isHead && !isBase:
		case tip == "":
			p.setOpen(who, false)
		case isHead:
			before := p.headSHA
			if err := p.refresh(); err != nil {
				return err
			}
			p.emitSynchronize(who, before)
		case len(p.commits) > 0 && r.git.isAncestor(p.headSHA, tip):
			// GitHub counts a push that contains a pull request's head as its merge.
			p.recordMerge(who, tip, nil)
			p.emit(who, "closed", nil)
		}
	}
	return nil
}
