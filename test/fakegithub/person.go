package fakegithub

import "cmp"

// Person acts in one repository, within their permission there.
type Person struct {
	Login string

	server  *Server
	repo    *Repository
	account *account
}

// AddUser gives login a permission in the repository. Calling it again changes the permission.
func (r *Repository) AddUser(login string, permission Permission) *Person {
	defer r.server.lock()()
	who := r.server.account(login, "User")
	r.roles[who] = permission
	return &Person{Login: login, server: r.server, repo: r, account: who}
}

// act checks the person's permission and takes the server's lock.
func (p *Person) act(needed Permission) (unlock func()) {
	p.server.host.Helper()
	unlock = p.server.lock()
	if p.repo.role(p.account) < needed {
		unlock()
		p.server.expect(false, "%s lacks the permission for that in %s", p.Login, p.repo.FullName)
	}
	return unlock
}

// Commit pushes one commit to a branch and returns its hash. A new branch starts
// from the default branch. Committing to [DefaultBranch] is a direct push.
func (p *Person) Commit(branch, message string, edits ...Edit) string {
	p.server.host.Helper()
	defer p.act(Write)()
	return p.push(branch, cmp.Or(p.repo.branches[branch], p.repo.branches[DefaultBranch]), message, edits)
}

// ForcePush replaces a branch with one commit on top of onto, which is a branch,
// a hash, or a revision such as "main~1". It returns the commit's hash.
func (p *Person) ForcePush(branch, onto, message string, edits ...Edit) string {
	p.server.host.Helper()
	defer p.act(Write)()
	return p.push(branch, p.repo.mustResolve(onto), message, edits)
}

func (p *Person) push(branch, parent, message string, edits []Edit) string {
	p.server.host.Helper()
	sha, err := p.repo.git.commit(p.account, parent, message, edits)
	p.server.must(err)
	p.server.must(p.repo.moveBranch(p.account, branch, sha))
	return sha
}

// DeleteBranch deletes a branch, which closes its open pull requests.
func (p *Person) DeleteBranch(branch string) {
	p.server.host.Helper()
	defer p.act(Write)()
	p.server.must(p.repo.moveBranch(p.account, branch, ""))
}

// Fork forks the repository, without the App, and returns the same person acting in the fork.
func (p *Person) Fork() *Person {
	p.server.host.Helper()
	defer p.act(Read)()
	fork := p.server.addRepository(p.account, p.repo.Name)
	fork.parent, fork.public, fork.roles[p.account] = p.repo, p.repo.public, Admin
	_, err := fork.git.run("fetch", p.repo.git.bare(), "refs/heads/*:refs/heads/*")
	p.server.must(err)
	p.server.must(fork.noticePushes(p.account))
	return &Person{Login: p.Login, server: p.server, repo: fork, account: p.account}
}

// OpenPull proposes a branch for the default branch and returns the pull request's
// number. From a fork, it opens in the repository that was forked.
func (p *Person) OpenPull(branch, title string) int {
	p.server.host.Helper()
	return p.OpenPullInto(DefaultBranch, branch, title)
}

// OpenPullInto is OpenPull with another base branch.
func (p *Person) OpenPullInto(base, branch, title string) int {
	p.server.host.Helper()
	defer p.act(Read)()
	opened := &pull{headRepo: p.repo, headBranch: branch, baseBranch: base}
	p.server.must(cmp.Or(p.repo.parent, p.repo).openPull(p.account, opened, title, ""))
	return opened.number
}

// Retarget changes a pull request's base branch.
func (p *Person) Retarget(number int, base string) {
	p.server.host.Helper()
	defer p.act(Read)()
	p.server.must(p.repo.mustPull(number).retarget(p.account, base))
}

// Merge merges a pull request, whatever its checks say, and returns the base's new tip.
func (p *Person) Merge(number int, method MergeMethod) string {
	p.server.host.Helper()
	defer p.act(Write)()
	merged := p.repo.mustPull(number)
	p.server.must(merged.merge(p.account, method))
	return merged.mergeSHA
}

// OpenIssue opens an issue and returns its number.
func (p *Person) OpenIssue(title, body string) int {
	p.server.host.Helper()
	defer p.act(Read)()
	return p.repo.addIssue(p.account, title, body).number
}

// Retitle changes the title of an issue or pull request.
func (p *Person) Retitle(number int, title string) {
	p.server.host.Helper()
	defer p.act(Read)()
	p.repo.mustIssue(number).reword(p.account, &title, nil)
}

// Close closes an issue, or a pull request without merging it.
func (p *Person) Close(number int) {
	p.server.host.Helper()
	defer p.act(Read)()
	p.repo.mustIssue(number).setOpen(p.account, false)
}

// Reopen reopens an issue or pull request.
func (p *Person) Reopen(number int) {
	p.server.host.Helper()
	defer p.act(Read)()
	p.server.must(p.repo.mustIssue(number).changeState(p.account, true))
}

// Comment comments on an issue or pull request and returns the comment's id.
func (p *Person) Comment(number int, body string) int64 {
	p.server.host.Helper()
	defer p.act(Read)()
	p.server.must(checkCommentBody(body))
	return p.repo.mustIssue(number).addComment(p.account, body).id
}

// EditComment rewrites a comment. A writer can edit anyone's, and its author stays the same.
func (p *Person) EditComment(id int64, body string) {
	p.server.host.Helper()
	defer p.act(Read)()
	p.server.must(checkCommentBody(body))
	p.editableComment(id).edit(p.account, body)
}

// DeleteComment deletes a comment. A writer can delete anyone's.
func (p *Person) DeleteComment(id int64) {
	p.server.host.Helper()
	defer p.act(Read)()
	p.editableComment(id).delete(p.account)
}

func (p *Person) editableComment(id int64) *comment {
	p.server.host.Helper()
	c := p.repo.comment(id)
	p.server.expect(c != nil, "%s has no comment %d", p.repo.FullName, id)
	p.server.expect(c.author == p.account || p.repo.role(p.account) >= Write, "%s may not change comment %d", p.Login, id)
	return c
}

// Rerequest presses "Re-run" on a completed check run.
func (p *Person) Rerequest(checkRunID int64) {
	p.server.host.Helper()
	defer p.act(Write)()
	run := p.repo.checkRun(checkRunID)
	p.server.expect(run != nil && run.Completed(), "%s has no completed check run %d", p.repo.FullName, checkRunID)
	p.repo.queueSuite(run.HeadSHA)
	run.emit(p.account, "rerequested")
}
