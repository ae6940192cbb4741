package github

import (
	"encoding/json"

	gh "github.com/google/go-github/v62/github"
)

// rights holds the permissions that the flows use, by GitHub's names. Members is only for rules that name a team.
var rights = map[string]string{
	"metadata": "read", "contents": "write", "pull_requests": "write", "issues": "write", "checks": "write",
	"members": "read",
}

// simulationRights is the part of rights that a pull request's job needs.
var simulationRights = map[string]string{
	"metadata": "read", "contents": "read", "pull_requests": "write", "checks": "write", "members": "read",
}

// narrow fills in the permissions that a token is asked for with. GitHub issues none if one of them was not granted.
func narrow[Permissions any](asked *Permissions, granted *gh.InstallationPermissions, readOnly bool) error {
	wanted := rights
	if readOnly {
		wanted = simulationRights
	}
	var levels map[string]string
	if err := recode(granted, &levels); err != nil {
		return err
	}
	// Every installation has this one, and asking for nothing would get everything.
	chosen := map[string]string{"metadata": "read"}
	for name, level := range wanted {
		switch levels[name] {
		case "":
		case "read":
			chosen[name] = "read"
		default:
			chosen[name] = level
		}
	}
	return recode(chosen, asked)
}

// recode goes between a struct of permissions and GitHub's names for them.
func recode[From, To any](from From, to *To) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}
