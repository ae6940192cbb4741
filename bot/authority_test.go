package bot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot/github"
)

func TestAClaimStandsOnlyOnTheVeryCommand(t *testing.T) {
	for body, want := range map[string]bool{
		"/apply dev": true, "\r\n/Apply dev\r\n": true,
		"/apply": false, "/apply prod": false, "/aply dev": false, "/revert dev": false, "Looks good": false,
	} {
		court := (&Repository{}).authorityUnder(rulebook{})
		court.threads[1] = []github.Comment{{ID: 7, Author: "admin", Person: true, Body: body}}
		court.permissions["admin"], court.permissions["writer"] = github.Admin, github.Write
		for _, author := range []string{"admin", "writer"} {
			stands, err := court.stands(t.Context(), order{Comment: 7, Issue: 1, Author: author, Stacks: []string{"dev"}}.claim())
			require.NoError(t, err)
			require.Equal(t, want && author == "admin", stands, "%q by %s", body, author)
		}
	}
}
