package fakegithub

import (
	"fmt"
	"time"

	"github.com/google/go-github/v62/github"
)

func stamp(at time.Time) *github.Timestamp {
	if at.IsZero() {
		return nil
	}
	return &github.Timestamp{Time: at}
}

// optional leaves out an empty text, for which GitHub sends null.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *Server) userJSON(a *account) *github.User {
	if a == nil {
		return nil
	}
	return &github.User{ID: &a.id, Login: &a.login, Type: &a.kind, HTMLURL: new(s.URL + "/" + a.login), SiteAdmin: new(false)}
}

func (s *Server) appJSON() *github.App {
	return &github.App{ID: new(AppID), Slug: new(AppSlug), Name: new(AppSlug), HTMLURL: new(s.URL + "/apps/" + AppSlug)}
}

type installationJSON struct {
	github.Installation
	Permissions grants `json:"permissions"`
}

func (s *Server) installationJSON(i *installation) installationJSON {
	return installationJSON{Permissions: i.grants, Installation: github.Installation{
		ID: &i.id, AppID: new(AppID), AppSlug: new(AppSlug),
		Account: s.userJSON(i.owner), TargetID: &i.owner.id, TargetType: &i.owner.kind,
		RepositorySelection: new("selected"),
		AccessTokensURL:     new(fmt.Sprintf("%sapp/installations/%d/access_tokens", s.APIURL, i.id)),
	}}
}

func (r *Repository) json() *github.Repository {
	return &github.Repository{
		ID: &r.ID, Name: &r.Name, FullName: &r.FullName, Owner: r.server.userJSON(r.owner),
		Private: new(!r.public), Fork: new(r.parent != nil), Archived: new(false), HasIssues: new(true),
		DefaultBranch: new(DefaultBranch), CreatedAt: stamp(r.createdAt),
		URL: new(r.apiURL()), HTMLURL: new(r.htmlURL()), CloneURL: &r.CloneURL,
	}
}

func (r *Repository) branchJSON(branch string) *github.Branch {
	return &github.Branch{Name: &branch, Commit: &github.RepositoryCommit{SHA: new(r.branches[branch])}, Protected: new(false)}
}

func (r *Repository) refJSON(branch string) *github.Reference {
	return &github.Reference{
		Ref:    new(branchRef(branch)),
		URL:    new(r.apiURL() + "/git/" + branchRef(branch)),
		Object: &github.GitObject{Type: new("commit"), SHA: new(r.branches[branch])},
	}
}

func (run *checkRun) json() *github.CheckRun {
	repo := run.repo
	// GitHub links no pull request that comes from a fork.
	pulls := filter(repo.pulls(), func(p *pull) bool { return p.isOpen() && p.headSHA == run.HeadSHA && p.headRepo == repo })
	return &github.CheckRun{
		ID: &run.ID, Name: &run.Name, HeadSHA: &run.HeadSHA, App: repo.server.appOf(run.author),
		Status: &run.Status, Conclusion: optional(run.Conclusion),
		ExternalID: &run.ExternalID, DetailsURL: optional(run.DetailsURL),
		StartedAt: stamp(run.startedAt), CompletedAt: stamp(run.completedAt),
		URL:     new(fmt.Sprintf("%s/check-runs/%d", repo.apiURL(), run.ID)),
		HTMLURL: new(fmt.Sprintf("%s/runs/%d", repo.htmlURL(), run.ID)),
		Output: &github.CheckRunOutput{
			Title: optional(run.Title), Summary: optional(run.Summary), Text: optional(run.Text),
			AnnotationsCount: new(len(run.Annotations)),
		},
		PullRequests: convert(pulls, func(p *pull) *github.PullRequest {
			return &github.PullRequest{
				ID: &p.pullID, Number: &p.number,
				Head: &github.PullRequestBranch{Ref: &p.headBranch, SHA: &p.headSHA},
				Base: &github.PullRequestBranch{Ref: &p.baseBranch, SHA: &p.baseSHA},
			}
		}),
	}
}
