// Package github is the only importer of go-github. It offers the flows what they need of one repository, as plain
// data, and it alone deals with paging, caching and rate limits.
package github

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"
)

// App is a GitHub App's identity.
type App struct {
	// ReadOnly narrows the tokens of later connections to what a simulation needs.
	ReadOnly bool
	// OnToken, when set, is told each new installation token.
	OnToken func(token string)

	api *url.URL
	id  int64
	key []byte
	log *slog.Logger
}

// NewApp checks the API's base URL and the private key, which is PEM. It makes no request.
func NewApp(apiURL string, id int64, key []byte, log *slog.Logger) (*App, error) {
	api, err := parseAPI(apiURL)
	if err != nil {
		return nil, err
	}
	app := &App{api: api, id: id, key: key, log: log}
	_, err = app.signer(http.DefaultTransport)
	return app, err
}

func (a *App) signer(next http.RoundTripper) (*ghinstallation.AppsTransport, error) {
	signer, err := ghinstallation.NewAppsTransport(next, a.id, a.key)
	if err != nil {
		return nil, fmt.Errorf("reading the App's private key: %w", err)
	}
	signer.BaseURL = a.api.String()
	return signer, nil
}

// Connect returns the client of a repository, given as owner/name. Its tokens open that repository and no other,
// with no more rights than the flows use.
func (a *App) Connect(ctx context.Context, repository string) (*Client, error) {
	owner, name, _ := strings.Cut(repository, "/")
	signer, err := a.signer(newNetwork())
	if err != nil {
		return nil, err
	}
	asApp := a.rest(newPatience(signer, a.log))
	app, _, err := asApp.Apps.Get(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("signing in as App %d: %w", a.id, err)
	}
	installed := &installation{onToken: a.OnToken, find: func(ctx context.Context) (*ghinstallation.Transport, error) {
		found, _, err := asApp.Apps.FindRepositoryInstallation(ctx, owner, name)
		if err != nil {
			// With %w, a missing installation would pass for GitHub's refusal of the request that needed it.
			return nil, errors.New("finding the App's installation on " + repository + ": " + err.Error())
		}
		// The library writes to the signer that it is given, so each installation gets its own.
		transport := ghinstallation.NewFromAppsTransport(new(*signer), found.GetID())
		options := allocate(&transport.InstallationTokenOptions)
		options.Repositories = []string{name}
		return transport, narrow(allocate(&options.Permissions), found.GetPermissions(), a.ReadOnly)
	}}
	return &Client{
		// Patience is outside authentication, since a wait can outlast a token.
		rest:  a.rest(newCache(newPatience(installed, a.log))),
		owner: owner, name: name, login: app.GetSlug() + botSuffix, token: installed.token,
	}, nil
}

// allocate fills a pointer without naming its type, which ghinstallation takes from its own version of go-github.
func allocate[T any](field **T) *T {
	*field = new(T)
	return *field
}

func (a *App) rest(transport http.RoundTripper) *gh.Client { return newREST(a.api, transport) }
