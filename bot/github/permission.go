package github

import (
	"context"
	"net/http"
)

// Permission is what a user may do in the repository. Each includes those before it.
type Permission int

const (
	// Outsider is anything less than Write.
	Outsider Permission = iota
	// Write includes GitHub's role "maintain".
	Write
	// Admin is the most.
	Admin
)

// Permission reads a user's permission. With an error it is Outsider.
func (c *Client) Permission(ctx context.Context, login string) (Permission, error) {
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, c.owner, c.name, login)
	if hasStatus(err, http.StatusNotFound) {
		return Outsider, nil
	}
	return map[string]Permission{"write": Write, "admin": Admin}[level.GetPermission()], during("reading the permission of "+login, err)
}
