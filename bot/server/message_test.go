package server

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot"
)

func TestAMessageSaysOnlyWhereToLook(t *testing.T) {
	m, err := parseMessage([]byte(`{"repository":"acme/infra","tasks":[{"flow":"merge","commit":"abc","approved":true}]}`))
	require.NoError(t, err)
	require.Equal(t, message{Repository: "acme/infra", Jobs: jobsFor("", bot.Task{Flow: bot.Merge})}, m)

	for body, cause := range map[string]string{
		`{"tasks":[{"flow":"apply"}]}`:                   "none that a flow takes",
		`{"tasks":[{"flow":"pull request","pull":-1}]}`:  "none that a flow takes",
		`{"tasks":[{"flow":"merge","stack":"prod"}]}`:    "none that a flow takes",
		`{"tasks":[]}` + strings.Repeat(" ", maxMessage): "larger than 256 KiB",
	} {
		_, err := parseMessage([]byte(body))
		require.ErrorContains(t, err, cause)
	}
}
