package fakegithub

import (
	"fmt"

	"github.com/google/go-github/v62/github"
)

// viaApp is a field that go-github's types lack.
type viaApp struct {
	App *github.App `json:"performed_via_github_app"`
}

func (s *Server) viaApp(author *account) viaApp {
	return viaApp{s.appOf(author)}
}

type issueJSON struct {
	github.Issue
	viaApp
}

type commentJSON struct {
	github.IssueComment
	viaApp
}

// association says nothing about permission: GitHub shows private members as contributors.
func (r *Repository) association(who *account) *string {
	if r.roles[who] == None {
		return new("NONE")
	}
	return new("CONTRIBUTOR")
}

func (i *issue) apiURL() string { return fmt.Sprintf("%s/issues/%d", i.repo.apiURL(), i.number) }
func (p *pull) apiURL() string  { return fmt.Sprintf("%s/pulls/%d", p.repo.apiURL(), p.number) }

func (i *issue) labelsJSON() []*github.Label {
	return convert(i.labels, func(name string) *github.Label { return &github.Label{Name: &name} })
}

func (i *issue) json() issueJSON {
	s := i.repo.server
	shown := github.Issue{
		ID: &i.id, Number: &i.number, State: new(i.state()), Title: &i.title, Body: optional(i.body),
		User: s.userJSON(i.author), AuthorAssociation: i.repo.association(i.author),
		Labels: i.labelsJSON(), Locked: new(false), Comments: new(len(i.comments())),
		CreatedAt: stamp(i.createdAt), UpdatedAt: stamp(i.updatedAt), ClosedAt: stamp(i.closedAt), ClosedBy: s.userJSON(i.closedBy),
		URL: new(i.apiURL()), HTMLURL: new(i.htmlURL()), RepositoryURL: new(i.repo.apiURL()),
	}
	if p := i.pull; p != nil {
		shown.PullRequestLinks = &github.PullRequestLinks{URL: new(p.apiURL()), HTMLURL: shown.HTMLURL, MergedAt: p.mergedAt()}
	}
	return issueJSON{shown, s.viaApp(i.author)}
}

func (c *comment) json() commentJSON {
	repo := c.issue.repo
	return commentJSON{viaApp: repo.server.viaApp(c.author), IssueComment: github.IssueComment{
		ID: &c.id, Body: &c.body, User: repo.server.userJSON(c.author), AuthorAssociation: repo.association(c.author),
		CreatedAt: stamp(c.createdAt), UpdatedAt: stamp(c.updatedAt), Reactions: c.reactionsJSON(),
		URL:      new(fmt.Sprintf("%s/issues/comments/%d", repo.apiURL(), c.id)),
		HTMLURL:  new(fmt.Sprintf("%s#issuecomment-%d", c.issue.htmlURL(), c.id)),
		IssueURL: new(c.issue.apiURL()),
	}}
}

func (c *comment) reactionsJSON() *github.Reactions {
	count := func(content string) *int {
		return new(len(filter(c.reactions, func(r *reaction) bool { return r.content == content })))
	}
	return &github.Reactions{
		TotalCount: new(len(c.reactions)),
		PlusOne:    count("+1"), MinusOne: count("-1"), Laugh: count("laugh"), Confused: count("confused"),
		Heart: count("heart"), Hooray: count("hooray"), Rocket: count("rocket"), Eyes: count("eyes"),
	}
}

func (s *Server) reactionJSON(r *reaction) *github.Reaction {
	return &github.Reaction{ID: &r.id, User: s.userJSON(r.author), Content: &r.content}
}

func (p *pull) mergedAt() *github.Timestamp {
	if p.mergedBy == nil {
		return nil
	}
	return stamp(p.closedAt)
}

func (r *Repository) pullBranchJSON(branch, sha string) *github.PullRequestBranch {
	return &github.PullRequestBranch{Label: new(r.Owner + ":" + branch), Ref: &branch, SHA: &sha, Repo: r.json(), User: r.server.userJSON(r.owner)}
}

// listedJSON is a pull request in a list, where GitHub leaves out merged, merged_by, mergeable and the counts.
func (p *pull) listedJSON() *github.PullRequest {
	return &github.PullRequest{
		ID: &p.pullID, Number: &p.number, State: new(p.state()), Title: &p.title, Body: optional(p.body),
		User: p.repo.server.userJSON(p.author), AuthorAssociation: p.repo.association(p.author),
		Labels: p.labelsJSON(), Draft: &p.draft, Locked: new(false),
		Head: p.headRepo.pullBranchJSON(p.headBranch, p.headSHA), Base: p.repo.pullBranchJSON(p.baseBranch, p.baseSHA),
		CreatedAt: stamp(p.createdAt), UpdatedAt: stamp(p.updatedAt), ClosedAt: stamp(p.closedAt),
		MergedAt: p.mergedAt(), MergeCommitSHA: optional(p.mergeSHA),
		URL: new(p.apiURL()), HTMLURL: new(p.htmlURL()), IssueURL: new(p.issue.apiURL()),
	}
}

// freshJSON is a pull request that has just changed, whose mergeability is not yet known.
func (p *pull) freshJSON() *github.PullRequest {
	shown := p.listedJSON()
	shown.Merged, shown.MergedBy = new(p.mergedBy != nil), p.repo.server.userJSON(p.mergedBy)
	shown.Comments, shown.Commits = new(len(p.comments())), new(len(p.commits))
	shown.MergeableState = new("unknown")
	return shown
}

func (p *pull) fullJSON() *github.PullRequest {
	shown := p.freshJSON()
	switch {
	case !p.isOpen():
	case p.mergeSHA == "":
		shown.Mergeable, shown.MergeableState = new(false), new("dirty")
	default:
		shown.Mergeable, shown.MergeableState = new(true), new("clean")
	}
	return shown
}
