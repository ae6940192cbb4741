package fakegithub

import (
	"strings"

	"github.com/google/go-github/v62/github"
	"github.com/labstack/echo/v4"
)

type teams struct{ all []*Team }

// Team is a team of a repository's owner.
type Team struct {
	server *Server
	id     int64
	owner  *account
	slug   string
	// states holds "active" or "pending" for each member.
	states map[*account]string
}

// CreateTeam makes a team in the organisation that owns the repository.
func (r *Repository) CreateTeam(slug string, people ...*Person) *Team {
	defer r.server.lock()()
	team := &Team{server: r.server, id: r.server.nextID(), owner: r.owner, slug: slug, states: map[*account]string{}}
	for _, person := range people {
		team.states[person.account] = "active"
	}
	r.server.teams.all = append(r.server.teams.all, team)
	return team
}

// Invite adds a person who has yet to accept.
func (t *Team) Invite(person *Person) {
	defer t.server.lock()()
	t.states[person.account] = "pending"
}

// Remove takes a person out.
func (t *Team) Remove(person *Person) {
	defer t.server.lock()()
	delete(t.states, person.account)
}

func (s *Server) routeTeams(api *echo.Group) {
	api.GET("/orgs/:org/teams/:slug", s.endpoint(asInstallation, getTeam))
	api.GET("/orgs/:org/teams/:slug/memberships/:login", s.endpoint(asInstallation, getMembership))
}

func (c *call) team() (*Team, error) {
	owner := c.server.accounts[strings.ToLower(c.text("org"))]
	if owner == nil {
		return nil, errNotFound
	}
	if c.token.installation.owner != owner || !c.token.grants.allow(needs{members, read}) {
		return nil, errForbidden
	}
	if team := find(c.server.teams.all, func(t *Team) bool { return t.owner == owner && t.slug == c.text("slug") }); team != nil {
		return team, nil
	}
	return nil, errNotFound
}

func getTeam(c *call) error {
	team, err := c.team()
	if err != nil {
		return err
	}
	return c.ok(github.Team{ID: &team.id, Name: &team.slug, Slug: &team.slug})
}

func getMembership(c *call) error {
	team, err := c.team()
	if err != nil {
		return err
	}
	state := team.states[c.server.accounts[strings.ToLower(c.text("login"))]]
	if state == "" {
		return errNotFound
	}
	return c.ok(github.Membership{State: &state, Role: new("member")})
}
