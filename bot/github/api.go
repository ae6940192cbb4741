package github

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// DefaultURL is the API of github.com.
const DefaultURL = "https://api.github.com/"

// enterprisePath is where GitHub Enterprise Server has its API. github.com and GHE.com give theirs a host of its own.
const enterprisePath = "/api/v3/"

// parseAPI returns the API's base URL, given that or the address of the web pages.
func parseAPI(address string) (*url.URL, error) {
	api, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/") + "/")
	if err != nil || api.Host == "" || api.User != nil || api.Scheme != "https" && api.Scheme != "http" ||
		api.RawQuery != "" || api.Fragment != "" {
		return nil, fmt.Errorf("the URL of GitHub must look like %s, https://NAME.ghe.com or https://HOST", DefaultURL)
	}
	api.Host = strings.ToLower(api.Host)
	hosted := api.Host == "github.com" || strings.HasSuffix(api.Host, ".ghe.com")
	switch {
	case api.Path != "/" || strings.HasPrefix(api.Host, "api."):
	case hosted:
		api.Host = "api." + api.Host
	default:
		api.Path = enterprisePath
	}
	return api, nil
}

// graphQLAt returns the GraphQL endpoint that goes with an API's base URL.
func graphQLAt(api *url.URL) string {
	if strings.HasSuffix(api.Path, enterprisePath) {
		return api.JoinPath("../graphql").String()
	}
	return api.JoinPath("graphql").String()
}

func newREST(api *url.URL, transport http.RoundTripper) *gh.Client {
	client := gh.NewClient(&http.Client{
		Transport: transport,
		// The transport signs every request, so a redirect must not lead it to another host.
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if next.URL.Host != api.Host || next.URL.Scheme != api.Scheme || len(earlier) > 3 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	})
	client.BaseURL, client.UserAgent = api, "trueup"
	return client
}
