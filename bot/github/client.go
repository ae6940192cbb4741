package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v62/github"
)

const botSuffix = "[bot]"

// Client acts on one repository as the bot. It is safe for concurrent use.
type Client struct {
	// InPlaceOfSuccess, when set, is written wherever a check would have passed. Set it before the first use.
	InPlaceOfSuccess *Check

	rest        *gh.Client
	owner, name string
	// login is how the bot knows its own checks and comments: its App's slug, and botSuffix.
	login string
	token func(context.Context) (string, error)
	begun begunChecks
}

// Repository is what GitHub says of a repository.
type Repository struct {
	ID            int64
	FullName      string
	DefaultBranch string
	CloneURL      string
}

// Repository reads the repository's settings.
func (c *Client) Repository(ctx context.Context) (Repository, error) {
	found, _, err := c.rest.Repositories.Get(ctx, c.owner, c.name)
	if err != nil {
		return Repository{}, fmt.Errorf("reading the repository: %w", err)
	}
	return Repository{found.GetID(), found.GetFullName(), found.GetDefaultBranch(), found.GetCloneURL()}, nil
}

// BranchHead returns the commit that a branch is at.
func (c *Client) BranchHead(ctx context.Context, branch string) (string, error) {
	ref, _, err := c.rest.Git.GetRef(ctx, c.owner, c.name, "heads/"+branch)
	return ref.GetObject().GetSHA(), during("reading the branch", err)
}

// Token returns a current token, for git.
func (c *Client) Token(ctx context.Context) (string, error) { return c.token(ctx) }

// Refused reports whether GitHub turned a request down for good: the thread is locked or deleted, say, or issues
// are off. Rate limits are waited out, and never reach a caller.
func Refused(err error) bool {
	return hasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity)
}

// Missing reports whether GitHub knows no such thing.
func Missing(err error) bool { return hasStatus(err, http.StatusNotFound) }

func hasStatus(err error, statuses ...int) bool {
	answer, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && slices.Contains(statuses, answer.Response.StatusCode)
}

// pageSize is the most that GitHub gives at once.
const pageSize = 100

// pages reads a list to its end, or up to the first item that wanted turns down. A nil wanted takes them all.
func pages[Raw, Item any](
	list func(gh.ListOptions) ([]Raw, *gh.Response, error), convert func(Raw) Item, wanted func(Raw) bool,
) ([]Item, error) {
	var items []Item
	for page := (gh.ListOptions{PerPage: pageSize}); ; {
		batch, response, err := list(page)
		if err != nil {
			return nil, err
		}
		for _, raw := range batch {
			if wanted != nil && !wanted(raw) {
				return items, nil
			}
			items = append(items, convert(raw))
		}
		if page.Page = response.NextPage; page.Page == 0 {
			return items, nil
		}
	}
}

// during names the activity in an error, and leaves nil as it is.
func during(activity string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", activity, err)
}
