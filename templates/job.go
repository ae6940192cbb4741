package templates

import (
	"errors"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	// Cancelled is a check whose job was stopped.
	Cancelled Notice = "cancelled"
	// Stateless is a check whose job was given no state to compare with.
	Stateless Notice = "stateless"
)

// summaryLimit is the most that a step's summary may hold. The runner uploads nothing of a longer one.
const summaryLimit = 1 << 20

// JobSection is one result in a job's summary.
type JobSection struct {
	// Subject is the kind of thing that it is about, and Pull the pull request's number, if any.
	Subject string
	Pull    int
	Commit  string
	// Title and Said are a check's title and summary. A drift check has neither.
	Title, Said string
	// Plan is nil when there is none.
	Plan *model.Plan
	// Failures says why a drift check could not finish, by stack.
	Failures map[string]string
}

type jobSection struct {
	JobSection
	LaidOut *planView
	// Retold is set when the check may have had no room for all of a simulation's losses and warnings.
	Retold bool
	Drift  list[driftView]
	Failed list[flagged]
}

// JobSummary words a step's summary. When it cannot hold everything, the first sections get the room.
func JobSummary(sections []JobSection) (string, error) {
	// A section needs room for what a check says, and for a few items of each list.
	const leastRoom, lastWords = 2 * checkLimit, 1024
	var summary strings.Builder
	for i, section := range sections {
		room := summaryLimit - lastWords - summary.Len()
		if room < leastRoom {
			rest, err := Render("job.more", len(sections)-i)
			return summary.String() + rest + "\n", err
		}
		text, err := fit("job.section", newJobSection(section), room)
		if err != nil {
			return "", err
		}
		summary.WriteString(text + "\n\n")
	}
	if len(sections) == 0 {
		text, err := Render("job.idle", nil)
		return text + "\n", err
	}
	return summary.String(), nil
}

func newJobSection(section JobSection) jobSection {
	result := jobSection{JobSection: section}
	if section.Plan != nil {
		result.LaidOut = newPlanView(section.Plan, section.Commit, nil)
		result.Retold = section.Subject == "pull request" && len(section.Said) > checkLimit/2
		result.Drift = slices.Concat(result.LaidOut.Undecided, result.LaidOut.Decided)
		result.LaidOut.Folds = inParts(result.LaidOut.Folds)
		for _, stack := range section.Plan.Stacks {
			if failure := section.Failures[stack.Name]; failure != "" {
				result.Failed = append(result.Failed, flagged{stack.Name, failure})
			}
		}
	}
	return result
}

// inParts splits each fold that has more than one diff block holds.
func inParts(folds list[fold]) (parts list[fold]) {
	for _, whole := range folds {
		size := checkLimit
		for _, change := range whole.Changes {
			if size >= checkLimit {
				parts, size = append(parts, fold{Stack: whole.Stack}), 0
			}
			part := &parts[len(parts)-1]
			part.Changes = append(part.Changes, change)
			part.Counts.Add(byWeight[change.rank])
			size += len(change.Heading)
			for _, line := range change.Lines {
				size += len(line.Text)
			}
		}
	}
	return parts
}

// PlanPage gives the parts of a plan their page.
func (s jobSection) PlanPage(show allowance) page[*planView] { return page[*planView]{s.LaidOut, show} }

// JobAside says why a pull request's job has no rights to simulate it with, for the log and for the summary.
func JobAside(fork bool, head string) (line, summary string, err error) {
	view := struct {
		Fork bool
		Head string
	}{fork, head}
	line, lineErr := Render("job.aside", view)
	summary, summaryErr := Render("job.aside.summary", view)
	return line, summary + "\n", errors.Join(lineErr, summaryErr)
}
