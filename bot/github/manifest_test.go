package github

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManifestFormIsOnTheWebHost(t *testing.T) {
	for api, web := range map[string]string{
		DefaultURL:                         "https://github.com",
		"https://GitHub.com":               "https://github.com",
		"https://api.acme.ghe.com/":        "https://acme.ghe.com",
		"https://git.example:8443":         "https://git.example:8443",
		"https://api.corp.example/api/v3/": "https://api.corp.example",
	} {
		registrar, err := NewRegistrar(api, "acme", "")
		require.NoError(t, err)
		assert.Equal(t, web+"/organizations/acme/settings/apps/new?state=s", registrar.FormURL("s"))
	}
}

func TestTheManifestSuggestsNoNameThatIsTooLong(t *testing.T) {
	assert.Len(t, (&Registrar{Organization: strings.Repeat("a", 27)}).Manifest("").Name, maxAppName)
	assert.Empty(t, (&Registrar{Organization: strings.Repeat("a", 28)}).Manifest("").Name)
}
