package fakegithub

import (
	"slices"
	"time"
)

// Comment is a copy of a comment on an issue or pull request.
type Comment struct {
	ID                   int64
	Author, Body         string
	CreatedAt, UpdatedAt time.Time
	// Reactions are GitHub's names for them, such as "eyes".
	Reactions []string
}

// Issue is a copy of an issue.
type Issue struct {
	Number              int
	Author, Title, Body string
	Labels              []string
	Open                bool
}

// Pull is a copy of a pull request.
type Pull struct {
	Issue
	HeadBranch, HeadSHA, BaseBranch string
	Merged                          bool
}

// Comments returns the comments on an issue or pull request, oldest first.
func (r *Repository) Comments(number int) []Comment {
	r.server.host.Helper()
	defer r.server.lock()()
	return convert(r.mustIssue(number).comments(), func(c *comment) Comment {
		return Comment{
			ID: c.id, Author: c.author.login, Body: c.body, CreatedAt: c.createdAt, UpdatedAt: c.updatedAt,
			Reactions: convert(c.reactions, func(r *reaction) string { return r.content }),
		}
	})
}

// BotComments returns those of Comments that the App or a workflow's job wrote.
func (r *Repository) BotComments(number int) []Comment {
	r.server.host.Helper()
	return filter(r.Comments(number), func(c Comment) bool { return c.Author == BotLogin || c.Author == ActionsLogin })
}

// Issues returns the issues that are not pull requests, oldest first.
func (r *Repository) Issues() []Issue {
	defer r.server.lock()()
	return convert(filter(r.issues, func(i *issue) bool { return i.pull == nil }), (*issue).view)
}

// Pulls returns all pull requests, oldest first.
func (r *Repository) Pulls() []Pull {
	defer r.server.lock()()
	return convert(r.pulls(), (*pull).view)
}

// Pull returns one pull request.
func (r *Repository) Pull(number int) Pull {
	r.server.host.Helper()
	defer r.server.lock()()
	return r.mustPull(number).view()
}

// CheckRuns returns the check runs on the commit that ref names, oldest first.
func (r *Repository) CheckRuns(ref string) []CheckRun {
	r.server.host.Helper()
	defer r.server.lock()()
	return convert(r.checkRunsOn(r.mustResolve(ref)), func(run *checkRun) CheckRun {
		view := run.CheckRun
		view.Annotations = slices.Clone(view.Annotations)
		return view
	})
}

// Head returns the hash of the commit that a branch or other ref names.
func (r *Repository) Head(ref string) string {
	r.server.host.Helper()
	defer r.server.lock()()
	return r.mustResolve(ref)
}

// Files returns every file of the commit that ref names.
func (r *Repository) Files(ref string) Files {
	r.server.host.Helper()
	defer r.server.lock()()
	files, err := r.git.files(r.mustResolve(ref))
	r.server.must(err)
	return files
}

func (i *issue) view() Issue {
	return Issue{Number: i.number, Author: i.author.login, Title: i.title, Body: i.body, Labels: slices.Clone(i.labels), Open: i.isOpen()}
}

func (p *pull) view() Pull {
	return Pull{Issue: p.issue.view(), HeadBranch: p.headBranch, HeadSHA: p.headSHA, BaseBranch: p.baseBranch, Merged: p.mergedBy != nil}
}

func (r *Repository) mustResolve(ref string) string {
	r.server.host.Helper()
	// Tests poll a commit's check runs, and should not start git each time.
	if len(r.checkRunsOn(ref)) > 0 || find(r.pulls(), func(p *pull) bool { return p.headSHA == ref }) != nil {
		return ref
	}
	sha, ok := r.git.resolve(ref)
	r.server.expect(ok, "%s has no commit %q", r.FullName, ref)
	return sha
}

func (r *Repository) mustIssue(number int) *issue {
	r.server.host.Helper()
	i := r.issue(number)
	r.server.expect(i != nil, "%s has no issue or pull request %d", r.FullName, number)
	return i
}

func (r *Repository) mustPull(number int) *pull {
	r.server.host.Helper()
	p := r.mustIssue(number).pull
	r.server.expect(p != nil, "%s#%d is not a pull request", r.FullName, number)
	return p
}
