package github

import (
	"context"
	"net/http"
	"strings"
)

// Membership is what GitHub says of a user and a team.
type Membership int

const (
	// Unreadable means that the team does not exist or that the token cannot see it. GitHub answers both alike.
	Unreadable Membership = iota
	// NotMember includes a user who has not accepted the invitation yet.
	NotMember
	// Member includes the members of child teams.
	Member
)

// Membership looks a user up in a team, given as "slug" for the repository's owner or as "organisation/slug".
func (c *Client) Membership(ctx context.Context, team, login string) (Membership, error) {
	organisation, slug, qualified := strings.Cut(team, "/")
	if !qualified {
		organisation, slug = c.owner, team
	}
	found, _, err := c.rest.Teams.GetTeamMembershipBySlug(ctx, organisation, slug, login)
	if hasStatus(err, http.StatusNotFound) {
		// That is the answer for a stranger to the team, and for a team that is not there.
		_, _, err = c.rest.Teams.GetTeamBySlug(ctx, organisation, slug)
	}
	switch {
	case Refused(err):
		return Unreadable, nil
	case err != nil:
		return Unreadable, during("reading the team "+team, err)
	case found.GetState() == "active":
		return Member, nil
	}
	return NotMember, nil
}
