package github

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

var errPersonalToken = errors.New("the token is a person's, and GitHub lets only an App write checks: " +
	"use the job's own GITHUB_TOKEN, which is the default, or an App's id and key")

// Token is an identity that somebody else has signed in: a job's GITHUB_TOKEN, or an App's installation token.
type Token struct {
	api    *url.URL
	secret string
	log    *slog.Logger
}

// NewToken checks the API's base URL and the kind of token. It makes no request.
func NewToken(apiURL, secret string, log *slog.Logger) (*Token, error) {
	if kind, _, _ := strings.Cut(secret, "_"); slices.Contains([]string{"ghp", "gho", "ghu", "github"}, kind) {
		return nil, errPersonalToken
	}
	api, err := parseAPI(apiURL)
	return &Token{api, secret, log}, err
}

// Connect returns the client of a repository, given as owner/name.
func (t *Token) Connect(ctx context.Context, repository string) (*Client, error) {
	owner, name, _ := strings.Cut(repository, "/")
	rest := newREST(t.api, newCache(newPatience(bearer{t.secret, newNetwork()}, t.log)))
	login, err := viewer(ctx, rest)
	if err != nil {
		return nil, during("asking GitHub whose the token is", err)
	}
	if !strings.HasSuffix(login, botSuffix) {
		return nil, fmt.Errorf("signed in as %s: %w", login, errPersonalToken)
	}
	token := func(context.Context) (string, error) { return t.secret, nil }
	return &Client{rest: rest, owner: owner, name: name, login: login, token: token}, nil
}

// viewer uses GraphQL, since the REST API does not tell an installation token its own name.
func viewer(ctx context.Context, rest *gh.Client) (string, error) {
	request, err := rest.NewRequest(http.MethodPost, graphQLAt(rest.BaseURL), map[string]string{"query": "{ viewer { login } }"})
	if err != nil {
		return "", err
	}
	var answer struct {
		Data   struct{ Viewer struct{ Login string } }
		Errors []struct{ Message string }
	}
	if _, err := rest.Do(ctx, request, &answer); err != nil {
		return "", err
	}
	if len(answer.Errors) > 0 {
		return "", errors.New(answer.Errors[0].Message)
	}
	return answer.Data.Viewer.Login, nil
}

type bearer struct {
	secret string
	next   http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.secret)
	return b.next.RoundTrip(request)
}
