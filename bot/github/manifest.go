package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

const (
	homepage   = "https://github.com/trueup-iac/trueup"
	maxAppName = 34
)

// subscriptions holds the events that the service acts on, each with the permission that the App must be able to
// read. GitHub refuses a manifest that lacks one.
var subscriptions = map[string]string{
	"pull_request": "pull_requests", "push": "contents", "issue_comment": "issues", "merge_group": "merge_queues",
	"check_run": "checks", "check_suite": "checks",
}

// Manifest describes the App that GitHub is to create.
type Manifest struct {
	// Name is a suggestion, which GitHub's page lets the person change.
	Name        string            `json:"name,omitempty"`
	Homepage    string            `json:"url"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	// GitHub refuses a webhook without a URL, even an inactive one, and events without a webhook.
	Webhook Webhook  `json:"hook_attributes,omitzero"`
	Events  []string `json:"default_events,omitempty"`
}

// Webhook is where an App's events go.
type Webhook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// CreatedApp is a new App. GitHub gives its key and webhook secret only once.
type CreatedApp struct {
	ID                      int64
	Name, Owner, InstallURL string
	Key, WebhookSecret      string
}

// Registrar is GitHub's side of the manifest flow.
type Registrar struct {
	// Organization is to own the App. If it is empty, the person who is signed in will.
	Organization string
	// WebhookURL is empty for an App that only lends its identity to the Action.
	WebhookURL string

	api *url.URL
}

// NewRegistrar checks the API's base URL. It makes no request.
func NewRegistrar(apiURL, organization, webhookURL string) (*Registrar, error) {
	api, err := parseAPI(apiURL)
	return &Registrar{Organization: organization, WebhookURL: webhookURL, api: api}, err
}

// Manifest returns the App's description. GitHub sends the browser to redirectURL with a code for Convert.
func (r *Registrar) Manifest(redirectURL string) Manifest {
	manifest := Manifest{Homepage: homepage, RedirectURL: redirectURL, Permissions: maps.Clone(rights)}
	// Names are unique across GitHub, so a bare "trueup" is not worth suggesting.
	if name := "trueup-" + r.Organization; r.Organization != "" && len(name) <= maxAppName {
		manifest.Name = name
	}
	if r.WebhookURL == "" {
		return manifest
	}
	manifest.Webhook = Webhook{URL: r.WebhookURL, Active: true}
	manifest.Events = slices.Sorted(maps.Keys(subscriptions))
	for _, permission := range subscriptions {
		if manifest.Permissions[permission] == "" {
			manifest.Permissions[permission] = "read"
		}
	}
	return manifest
}

// FormURL returns the page that a browser posts the manifest to. GitHub hands state back with the code.
func (r *Registrar) FormURL(state string) string {
	form := url.URL{Scheme: r.api.Scheme, Host: r.api.Host, Path: "/settings/apps/new", RawQuery: url.Values{"state": {state}}.Encode()}
	// Enterprise Server has its API under a path. Elsewhere it has a host of its own.
	if r.api.Path == "/" {
		form.Host = strings.TrimPrefix(form.Host, "api.")
	}
	if r.Organization != "" {
		form.Path = "/organizations/" + r.Organization + form.Path
	}
	return form.String()
}

var manifestCode = regexp.MustCompile(`^[\w-]+$`)

// Convert exchanges a code for the App. A code works once, within an hour, and needs no other credentials.
func (r *Registrar) Convert(ctx context.Context, code string) (*CreatedApp, error) {
	if !manifestCode.MatchString(code) {
		return nil, errors.New("the code must be only what stands between code= and & in the address that GitHub sent the browser to")
	}
	config, _, err := newREST(r.api, newNetwork()).Apps.CompleteAppManifest(ctx, code)
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && refusal.Response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s does not know the code, which works once and for an hour. "+
			"If the App exists, make a key and set a webhook secret on its settings page, or delete it and start again", r.api)
	}
	if err != nil {
		// The error quotes the request's URL, and whoever reads an unused code can fetch the key.
		return nil, errors.New("fetching the App's key: " + strings.ReplaceAll(err.Error(), "/"+code+"/", "/CODE/"))
	}
	if config.GetPEM() == "" {
		return nil, fmt.Errorf("the answer of %s holds no key: is that GitHub's API?", r.api)
	}
	return &CreatedApp{
		ID: config.GetID(), Name: config.GetName(), Owner: config.GetOwner().GetLogin(),
		InstallURL: config.GetHTMLURL() + "/installations/new",
		Key:        config.GetPEM(), WebhookSecret: config.GetWebhookSecret(),
	}, nil
}
