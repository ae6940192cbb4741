package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"
)

// Issue is a thread. To GitHub's issue API a pull request is one too.
type Issue struct {
	Number int
	Body   string
	Open   bool
	IsPull bool
	// Own is set when this bot opened it.
	Own bool
}

func (c *Client) newIssue(raw *gh.Issue) Issue {
	return Issue{
		Number: raw.GetNumber(), Body: raw.GetBody(), Open: raw.GetState() == "open",
		IsPull: raw.GetPullRequestLinks() != nil, Own: raw.GetUser().GetLogin() == c.login,
	}
}

// Issue reads one thread.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	raw, _, err := c.rest.Issues.Get(ctx, c.owner, c.name, number)
	return c.newIssue(raw), during("reading the issue", err)
}

// OwnIssues lists the threads that the bot opened, closed ones too, newest first.
func (c *Client) OwnIssues(ctx context.Context) ([]Issue, error) {
	issues, err := pages(func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		options := &gh.IssueListByRepoOptions{State: "all", Creator: c.login, ListOptions: page}
		return c.rest.Issues.ListByRepo(ctx, c.owner, c.name, options)
	}, c.newIssue, nil)
	return issues, during("listing issues", err)
}

// OpenIssue opens an issue and returns its number.
func (c *Client) OpenIssue(ctx context.Context, title, body string) (int, error) {
	opened, _, err := c.rest.Issues.Create(ctx, c.owner, c.name, &gh.IssueRequest{Title: &title, Body: &body})
	return opened.GetNumber(), during("opening an issue", err)
}

// EditIssue replaces an issue's description.
func (c *Client) EditIssue(ctx context.Context, number int, body string) error {
	_, _, err := c.rest.Issues.Edit(ctx, c.owner, c.name, number, &gh.IssueRequest{Body: &body})
	return during("editing the issue", err)
}

// ReopenIssue opens a closed issue again.
func (c *Client) ReopenIssue(ctx context.Context, number int) error {
	_, _, err := c.rest.Issues.Edit(ctx, c.owner, c.name, number, &gh.IssueRequest{State: new("open")})
	return during("reopening the issue", err)
}
