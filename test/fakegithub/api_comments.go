package fakegithub

import (
	"cmp"
	"net/http"
)

func onComment(c *call) error {
	if c.comment = c.repo.comment(c.number("id")); c.comment == nil {
		return errNotFound
	}
	return c.require(c.comment.issue.scope())
}

func getComment(c *call) error { return c.ok(c.comment.json()) }

// listIssueComments lists oldest first: this endpoint ignores sort and direction.
func listIssueComments(c *call) error {
	comments, err := updatedSince(c, c.issue.comments())
	if err != nil {
		return err
	}
	return c.ok(convert(page(c, comments), (*comment).json))
}

func listRepositoryComments(c *call) error {
	if c.require(issues) != nil && c.require(pullRequests) != nil {
		return errForbidden
	}
	readable := filter(c.repo.comments, func(each *comment) bool { return c.require(each.issue.scope()) == nil })
	comments, err := updatedSince(c, readable)
	if err != nil {
		return err
	}
	// GitHub ignores a direction that comes without a sort.
	if c.QueryParam("sort") != "" {
		if comments, err = sorted(c, comments, "asc"); err != nil {
			return err
		}
	}
	return c.ok(convert(page(c, comments), (*comment).json))
}

func checkCommentBody(body string) error {
	return cmp.Or(checkPresent("IssueComment", "body", body), checkLength("IssueComment", "body", body, maxBodyCharacters))
}

func (c *call) commentBody() (string, error) {
	var request struct{ Body string }
	if err := c.decode(&request); err != nil {
		return "", err
	}
	return request.Body, checkCommentBody(request.Body)
}

func createComment(c *call) error {
	body, err := c.commentBody()
	if err != nil {
		return err
	}
	return c.created(c.issue.addComment(c.token.actor, body).json())
}

func editComment(c *call) error {
	body, err := c.commentBody()
	if err != nil {
		return err
	}
	c.comment.edit(c.token.actor, body)
	return c.ok(c.comment.json())
}

func deleteComment(c *call) error {
	c.comment.delete(c.token.actor)
	return c.NoContent(http.StatusNoContent)
}

func listReactions(c *call) error {
	reactions := filter(c.comment.reactions, func(r *reaction) bool { return c.wants("content", r.content) })
	return c.ok(convert(page(c, reactions), c.server.reactionJSON))
}

func createReaction(c *call) error {
	var request struct{ Content string }
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := checkOneOf("content", request.Content, "+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"); err != nil {
		return err
	}
	if same := find(c.comment.reactions, func(r *reaction) bool { return r.content == request.Content }); same != nil {
		return c.ok(c.server.reactionJSON(same))
	}
	added := &reaction{id: c.server.nextID(), author: c.token.actor, content: request.Content}
	c.comment.reactions = append(c.comment.reactions, added)
	return c.created(c.server.reactionJSON(added))
}
