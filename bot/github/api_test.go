package github

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachKindOfGitHubIsFoundByEitherOfItsAddresses(t *testing.T) {
	for _, c := range []struct{ web, api, graphQL string }{
		{"https://GitHub.com", "https://api.github.com", "https://api.github.com/graphql"},
		{"https://acme.ghe.com/", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"},
		{" https://git.example:8443\n", "https://git.example:8443/api/v3", "https://git.example:8443/api/graphql"},
	} {
		for _, given := range []string{c.web, c.api, c.api + "/"} {
			api, err := parseAPI(given)
			require.NoError(t, err)
			require.Equal(t, c.api+"/", api.String())
			require.Equal(t, c.graphQL, graphQLAt(api))
		}
	}
	for _, bad := range []string{"", "git.example", "ftp://git.example", "https://me:hidden@git.example", "https://git.example?a"} {
		_, err := parseAPI(bad)
		require.ErrorContains(t, err, "must look like", bad)
		require.NotContains(t, err.Error(), "hidden")
	}
}
