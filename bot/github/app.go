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

// DefaultURL is the API of github.com.
const DefaultURL = "https://api.github.com/"

// App is a GitHub App's identity.
type App struct {
	api *url.URL
	id  int64
	key []byte
	log *slog.Logger
}

// NewApp checks the API's base URL and the private key, which is PEM. It makes no request.
func NewApp(apiURL string, id int64, key []byte, log *slog.Logger) (*App, error) {
	api, err := url.Parse(strings.TrimRight(apiURL, "/") + "/")
	if err != nil || api.Host == "" || api.User != nil || api.Scheme != "https" && api.Scheme != "http" {
		return nil, fmt.Errorf("the URL of GitHub's API must look like %s or https://HOST/api/v3/", DefaultURL)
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

// Connect returns the client of a repository, given as owner/name. Its tokens open that repository and no other.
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
	installed := &installation{find: func(ctx context.Context) (*ghinstallation.Transport, error) {
		found, _, err := asApp.Apps.FindRepositoryInstallation(ctx, owner, name)
		if err != nil {
			// With %w, a missing installation would pass for GitHub's refusal of the request that needed it.
			return nil, errors.New("finding the App's installation on " + repository + ": " + err.Error())
		}
		// The library writes to the signer that it is given, so each installation gets its own.
		transport := ghinstallation.NewFromAppsTransport(new(*signer), found.GetID())
		allocate(&transport.InstallationTokenOptions).Repositories = []string{name}
		return transport, nil
	}}
	return &Client{
		// Patience is outside authentication, since a wait can outlast a token.
		rest:  a.rest(newCache(newPatience(installed, a.log))),
		owner: owner, name: name, appID: a.id, login: app.GetSlug() + "[bot]", token: installed.token,
	}, nil
}

// allocate fills a pointer without naming its type, which ghinstallation takes from its own version of go-github.
func allocate[T any](field **T) *T {
	*field = new(T)
	return *field
}

func (a *App) rest(transport http.RoundTripper) *gh.Client {
	client := gh.NewClient(&http.Client{
		Transport: transport,
		// The transport signs every request, so a redirect must not lead it to another host.
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if next.URL.Host != a.api.Host || next.URL.Scheme != a.api.Scheme || len(earlier) > 3 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	})
	client.BaseURL, client.UserAgent = a.api, "trueup"
	return client
}
