package histories

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// The oracle knows of plans only what it reads in comments, as a person would.

// exists and warned stand where a property's name would: for a create, and for the caution that leads a destruction.
const (
	exists = "(exists)"
	warned = "(warned)"
)

// operation is one line of a plan. A value that is absent, or not known yet, is empty.
type operation struct{ label, property, before, after string }

// approval is a merge, an /apply or a /patch, with what its author had before them.
type approval struct {
	at int64
	// by is nil for a merge.
	by         *command
	operations []operation
	// reverted and absorbed hold the rows of drift that a merge decided.
	reverted, absorbed []string
}

var (
	changeLine   = regexp.MustCompile(`^@@ (\w+) Mem::Test::Thing/(\w+) @@`)
	propertyLine = regexp.MustCompile(`^([-+]) (\w+): (?:"([^"]*)")?`)
	cautionLine  = regexp.MustCompile("^> +- (?:\\*\\*(?:Delete|Replace)\\*\\* )`\\w+/Mem::Test::Thing/(\\w+)`")
	driftRow     = regexp.MustCompile("(?m)^\\| `[\\w/]*Mem::Test::Thing/\\w+`.*$")
)

func driftRows(text string) []string { return driftRow.FindAllString(text, -1) }

func operationsIn(text string) (shown []operation) {
	var label, before string
	for line := range strings.Lines(text) {
		if match := cautionLine.FindStringSubmatch(line); match != nil {
			shown = append(shown, operation{label: match[1], property: warned})
		} else if match := changeLine.FindStringSubmatch(line); match != nil {
			if label, before = match[2], ""; match[1] == "create" || match[1] == "replace" {
				shown = append(shown, operation{label: label, property: exists})
			}
		} else if match := propertyLine.FindStringSubmatch(line); match != nil && match[1] == "-" {
			before = match[3]
		} else if match != nil {
			shown, before = append(shown, operation{label, match[2], before, match[3]}), ""
		}
	}
	return shown
}

// visibleOn returns all that the bot has written on a thread.
func (w *world) visibleOn(thread int) string {
	var text []string
	for _, issue := range w.threads() {
		if issue.Number == thread && issue.Author == fakegithub.BotLogin {
			text = append(text, issue.Body)
		}
	}
	for _, comment := range w.repo.BotComments(thread) {
		text = append(text, comment.Body)
	}
	return strings.Join(text, "\n")
}

// simulationOf returns the comment on a pull request's present head, or nothing.
func (w *world) simulationOf(pull int) string {
	for _, comment := range w.repo.BotComments(pull) {
		if strings.Contains(comment.Body, "Simulated at `"+w.repo.Pull(pull).HeadSHA[:7]+"`") {
			return comment.Body
		}
	}
	return ""
}

func (w *world) noteMerge(pull int) {
	w.seen.add("merges")
	w.noteHead()
	given := &approval{at: w.tick(), operations: operationsIn(w.simulationOf(pull))}
	if merged := w.repo.Pull(pull); merged.Author == fakegithub.BotLogin {
		given.absorbed = driftRows(w.visibleOn(pull))
	}
	for _, said := range w.commands {
		if said.thread != pull || said.deleted != 0 {
			continue
		}
		rows := slices.DeleteFunc(driftRows(said.saw), func(row string) bool { return !strings.Contains(row, said.argument) })
		switch said.verb {
		case "/revert":
			given.reverted = append(given.reverted, rows...)
		case "/absorb":
			given.absorbed = append(given.absorbed, rows...)
		}
	}
	w.approvals = append(w.approvals, given)
}

func (w *world) noteCommand(said *command) {
	w.commands = append(w.commands, said)
	given := &approval{at: w.tick(), by: said}
	isOpen := slices.ContainsFunc(w.openPulls(), func(pull fakegithub.Pull) bool { return pull.Number == said.thread })
	switch {
	case said.verb == "/patch" && isOpen:
		given.operations = operationsIn(w.simulationOf(said.thread))
	case said.verb == "/apply" && !isOpen:
		for _, comment := range w.repo.BotComments(said.thread) {
			if strings.Contains(comment.Body, "#### What is held") {
				given.operations = append(given.operations, operationsIn(comment.Body)...)
			}
		}
		given.operations = slices.DeleteFunc(given.operations, func(o operation) bool { return !strings.HasPrefix(o.label, said.argument) })
	default:
		return
	}
	w.approvals = append(w.approvals, given)
}

// leadsTo reports whether operations, one after another, take a property from one value to another.
func leadsTo(shown []operation, label, property, from, to string) bool {
	reached := map[string]bool{from: true}
	for _, o := range shown {
		if o.label == label && o.property == property && reached[o.before] {
			if o.after == to {
				return true
			}
			reached[o.after] = true
		}
	}
	return false
}

func mentions(shown []operation, label, property string) bool {
	return slices.ContainsFunc(shown, func(o operation) bool { return o.label == label && o.property == property })
}

// showsDrift reports whether one of some rows has a resource's live value, or says that it was made or deleted.
func showsDrift(rows []string, label, value string) bool {
	return slices.ContainsFunc(rows, func(row string) bool {
		return strings.Contains(row, "/"+label+"`") &&
			(strings.Contains(row, `"`+value+`"`) || strings.Contains(row, "| deleted |") || strings.Contains(row, "| absent |"))
	})
}
