package bot

import (
	"regexp"
	"strings"
)

// request is a pull request's latest /simulate.
type request struct {
	Comment int64 `json:"comment"`
	// Commit is the hash that it names, or the start of one. It is empty when it names none.
	Commit string `json:"commit,omitzero"`
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

func newRequest(s summons) request {
	asked := request{Comment: s.comment.ID}
	if len(s.arguments) > 0 && commitHash.MatchString(strings.ToLower(s.arguments[0])) {
		asked.Commit = strings.ToLower(s.arguments[0])
	}
	return asked
}

// allows reports whether a writer has asked for a fork's head to be simulated. They have if they wrote out its hash,
// or wrote after the bot had seen it. The start of a hash proves nothing, since a stranger can make another with it.
func (r request) allows(head string, seen simulation) bool {
	return r.Commit == head || head == seen.Head && r.Comment > seen.HeadSeen && strings.HasPrefix(head, r.Commit)
}
