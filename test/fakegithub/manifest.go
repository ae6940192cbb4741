package fakegithub

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/labstack/echo/v4"
)

const (
	// SignedInUser is who a browser is signed in as.
	SignedInUser = "operator"
	// ClientSecret comes with a new App's key.
	ClientSecret = "stand-in client secret"
)

// eventScopes holds the permission that each event needs, from "Webhook events and payloads". Like GitHub, it has no
// entry for the installation events, which cannot be asked for.
var eventScopes = map[string]scope{
	"check_run": checks, "check_suite": checks, "issue_comment": issues, "issues": issues,
	"merge_group": "merge_queues", "pull_request": pullRequests, "push": contents,
}

var highestLevels = grants{
	metadata: read, contents: write, issues: write, pullRequests: write, checks: write, members: write, "merge_queues": write,
}

// Manifest is what a browser posted to create an App.
type Manifest struct {
	Name        string            `json:"name"`
	URL         string            `json:"url"`
	Description string            `json:"description"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Events      []string          `json:"default_events"`
	Permissions map[string]string `json:"default_permissions"`
	Hook        *struct {
		URL    string `json:"url"`
		Active *bool  `json:"active"`
	} `json:"hook_attributes"`
}

// Registration is an App that was created from a manifest. Each has the identity of the stand-in's one App.
type Registration struct {
	Manifest
	Owner string
	// Converted is set once the App's key has been fetched.
	Converted bool

	code      string
	expiresAt time.Time
}

type manifests struct{ registrations []*Registration }

// Registrations returns the Apps that were created from manifests, oldest first.
func (s *Server) Registrations() []Registration {
	defer s.lock()()
	return convert(s.manifests.registrations, func(r *Registration) Registration { return *r })
}

func (s *Server) routeManifests(web *echo.Echo, api *echo.Group) {
	web.POST("/settings/apps/new", s.register)
	web.POST("/organizations/:organization/settings/apps/new", s.register)
	api.POST("/app-manifests/:code/conversions", s.endpoint(convertManifest))
}

// register stands for both the form's page and the press of its button.
func (s *Server) register(c echo.Context) error {
	defer s.lock()()
	created := &Registration{Owner: SignedInUser, code: strings.ToLower(rand.Text()), expiresAt: now().Add(time.Hour)}
	if name := c.Param("organization"); name != "" {
		owner := s.accounts[strings.ToLower(name)]
		if owner == nil || owner.kind != "Organization" {
			return errNotFound
		}
		created.Owner = owner.login
	}
	decoder := json.NewDecoder(strings.NewReader(c.Request().PostFormValue("manifest")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&created.Manifest); err != nil {
		return unprocessable("The configuration does not appear to be a valid GitHub App manifest: %v", err)
	}
	if err := created.check(); err != nil {
		return err
	}
	s.manifests.registrations = append(s.manifests.registrations, created)
	back := url.Values{"code": {created.code}}
	if state := c.QueryParam("state"); state != "" {
		back.Set("state", state)
	}
	return c.Redirect(http.StatusFound, created.RedirectURL+"?"+back.Encode())
}

func (m *Manifest) check() error {
	switch {
	case !isWebURL(m.URL) || m.Hook != nil && !isWebURL(m.Hook.URL):
		return unprocessable(`"url" wasn't supplied.`)
	case !isWebURL(m.RedirectURL) || strings.Contains(m.RedirectURL, "?"):
		return unprocessable("redirect_url must be a valid URL")
	case m.Hook == nil && len(m.Events) > 0:
		return unprocessable("Hook url cannot be blank")
	}
	for name, access := range m.Permissions {
		if wanted := level(access); wanted != read && wanted != write || !highestLevels.allow(needs{scope(name), wanted}) {
			return unprocessable("Default permission records resource is not included in the list: %s", name)
		}
	}
	for _, event := range m.Events {
		if m.Permissions[string(eventScopes[event])] == "" {
			return unprocessable("Default events are not supported by permissions: %s", event)
		}
	}
	return checkLength("Integration", "name", m.Name, 34)
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

func convertManifest(c *call) error {
	found := find(c.server.manifests.registrations, func(r *Registration) bool { return r.code == c.text("code") })
	if found == nil || found.Converted || now().After(found.expiresAt) {
		return errNotFound
	}
	found.Converted = true
	app := c.server.appJSON()
	config := github.AppConfig{
		ID: app.ID, Slug: app.Slug, Name: app.Name, HTMLURL: app.HTMLURL, Owner: &github.User{Login: &found.Owner},
		ClientID: new("Iv1.stand-in"), ClientSecret: new(ClientSecret), PEM: new(string(c.server.AppKey())),
	}
	if found.Hook != nil {
		config.WebhookSecret = new(WebhookSecret)
	}
	return c.created(config)
}
