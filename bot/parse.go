package bot

import "strings"

// verb is a command's first word, in lower case.
type verb string

const (
	applyVerb    verb = "/apply"
	simulateVerb verb = "/simulate"
	helpVerb     verb = "/help"
)

type command struct {
	verb      verb
	arguments []string
}

// parseCommand reads the first line that is not blank. Looking no further is what keeps a command that is quoted,
// fenced or merely mentioned from running, whatever Markdown surrounds it.
func parseCommand(comment string) (command, bool) {
	for line := range strings.Lines(strings.TrimPrefix(comment, "\ufeff")) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t") {
			// Markdown shows this as a block of code.
			break
		}
		switch first := verb(strings.ToLower(words[0])); first {
		case applyVerb, simulateVerb, helpVerb:
			return command{first, words[1:]}, true
		}
		break
	}
	return command{}, false
}
