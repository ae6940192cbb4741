package github

// rights holds the permissions that the flows use, by GitHub's names. Members is only for rules that name a team.
var rights = map[string]string{
	"metadata": "read", "contents": "write", "pull_requests": "write", "issues": "write", "checks": "write",
	"members": "read",
}
