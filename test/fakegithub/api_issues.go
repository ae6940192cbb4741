package fakegithub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

func (i *issue) scope() scope {
	if i.pull != nil {
		return pullRequests
	}
	return issues
}

func onIssue(c *call) error {
	if c.issue = c.repo.issue(int(c.number("number"))); c.issue == nil {
		return errNotFound
	}
	return c.require(c.issue.scope())
}

func getIssue(c *call) error { return c.ok(c.issue.json()) }

// listIssues lists pull requests too, as GitHub does.
func listIssues(c *call) error {
	listed, err := inState(c, c.repo.issues)
	if err != nil {
		return err
	}
	if listed, err = updatedSince(c, listed); err != nil {
		return err
	}
	creator := c.QueryParam("creator")
	labels := strings.FieldsFunc(c.QueryParam("labels"), func(r rune) bool { return r == ',' })
	listed = filter(listed, func(i *issue) bool {
		lacksLabel := slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(i.labels, label) })
		return !lacksLabel && (creator == "" || strings.EqualFold(creator, i.author.login))
	})
	if listed, err = sorted(c, listed, "desc"); err != nil {
		return err
	}
	return c.ok(convert(page(c, listed), (*issue).json))
}

func createIssue(c *call) error {
	var request github.IssueRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := checkWording("Issue", new(request.GetTitle()), request.Body); err != nil {
		return err
	}
	created := c.repo.addIssue(c.token.actor, request.GetTitle(), request.GetBody())
	created.labels = request.GetLabels()
	return c.created(created.json())
}

func editIssue(c *call) error {
	var request github.IssueRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := c.editIssue("Issue", request.Title, request.Body, request.State); err != nil {
		return err
	}
	if request.Labels != nil {
		c.issue.labels = *request.Labels
	}
	return c.ok(c.issue.json())
}

// editIssue changes those of the fields that are given.
func (c *call) editIssue(resource string, title, body, state *string) error {
	wanted := *cmp.Or(state, new(c.issue.state()))
	if err := cmp.Or(checkWording(resource, title, body), checkOneOf("state", wanted, "open", "closed")); err != nil {
		return err
	}
	if err := c.issue.changeState(c.token.actor, wanted == "open"); err != nil {
		return err
	}
	c.issue.reword(c.token.actor, title, body)
	return nil
}

func checkWording(resource string, title, body *string) error {
	var err error
	if title != nil {
		err = cmp.Or(checkPresent(resource, "title", *title), checkLength(resource, "title", *title, maxTitleCharacters))
	}
	if body != nil {
		err = cmp.Or(err, checkLength(resource, "body", *body, maxBodyCharacters))
	}
	return err
}
