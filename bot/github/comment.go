package github

import (
	"context"
	"path"
	"strconv"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// Comment is a comment on a thread, which is a pull request or an issue.
type Comment struct {
	// ID grows with time, so it orders comments that were written within one second.
	ID      int64
	Thread  int
	Author  string
	Body    string
	Created time.Time
	Edited  bool
	// Person is set when a user wrote it, and Own when this bot did.
	Person bool
	Own    bool
}

func (c *Client) newComment(raw *gh.IssueComment) Comment {
	// The thread's number is given only as the end of a URL. Zero, for none, is no thread that a flow acts on.
	thread, _ := strconv.Atoi(path.Base(raw.GetIssueURL()))
	return Comment{
		ID: raw.GetID(), Thread: thread, Author: raw.GetUser().GetLogin(), Body: raw.GetBody(),
		Created: raw.GetCreatedAt().Time, Edited: raw.GetUpdatedAt().After(raw.GetCreatedAt().Time),
		Person: raw.GetUser().GetType() == "User", Own: raw.GetUser().GetLogin() == c.login,
	}
}

// Comments lists a thread's comments, oldest first.
func (c *Client) Comments(ctx context.Context, thread int) ([]Comment, error) {
	return c.comments(ctx, thread, gh.IssueListCommentsOptions{})
}

// RecentComments lists the comments of every thread that were written or edited at or after a time, oldest first.
func (c *Client) RecentComments(ctx context.Context, since time.Time) ([]Comment, error) {
	const everyThread = 0
	return c.comments(ctx, everyThread,
		gh.IssueListCommentsOptions{Since: new(since.UTC()), Sort: new("created"), Direction: new("asc")})
}

func (c *Client) comments(ctx context.Context, thread int, options gh.IssueListCommentsOptions) ([]Comment, error) {
	comments, err := pages(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		options.ListOptions = page
		return c.rest.Issues.ListComments(ctx, c.owner, c.name, thread, &options)
	}, c.newComment, nil)
	return comments, during("listing comments", err)
}

// AddComment writes a comment and returns its id.
func (c *Client) AddComment(ctx context.Context, thread int, body string) (int64, error) {
	added, _, err := c.rest.Issues.CreateComment(ctx, c.owner, c.name, thread, &gh.IssueComment{Body: &body})
	return added.GetID(), during("writing a comment", err)
}

// Acknowledge puts the reaction 👀 on a comment. A second time changes nothing.
func (c *Client) Acknowledge(ctx context.Context, id int64) error {
	_, _, err := c.rest.Reactions.CreateIssueCommentReaction(ctx, c.owner, c.name, id, "eyes")
	return during("reacting to a comment", err)
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.rest.Issues.EditComment(ctx, c.owner, c.name, id, &gh.IssueComment{Body: &body})
	return during("editing a comment", err)
}
