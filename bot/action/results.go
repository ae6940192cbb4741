package action

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// results is what a job has found: about its own subject, and about others that it looked after on the way.
type results struct {
	// mutex is for add, which a merge and a simulation may call at once.
	mutex                sync.Mutex
	own, others          []bot.Finding
	faults, othersFaults []error
}

func (r *results) add(found bot.Finding, own bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if own {
		r.own = append(r.own, found)
	} else {
		r.others = append(r.others, found)
	}
}

func (r *results) trouble(err error, own bool) {
	if own {
		r.faults = append(r.faults, err)
	} else {
		r.othersFaults = append(r.othersFaults, err)
	}
}

// report writes the annotations, the outputs and the summary.
func (r *results) report(job *Job, runner *Runner) error {
	failed := len(r.faults) > 0
	for _, fault := range r.faults {
		runner.Fail(fault)
	}
	for _, found := range latest(r.own) {
		failed = annotate(runner, found, errorLevel) || failed
	}
	for _, fault := range r.othersFaults {
		runner.annotate(warningLevel, github.Annotation{Message: fault.Error()})
	}
	for _, found := range latest(r.others) {
		// Its lines are those of another commit than the job's.
		found.Check.Annotations = nil
		annotate(runner, found, warningLevel)
	}
	var sections []templates.JobSection
	for _, found := range slices.Concat(r.own, r.others) {
		sections = append(sections, templates.JobSection{
			Subject: string(found.Flow), Pull: found.Pull, Commit: found.Commit,
			Title: found.Check.Title, Said: found.Check.Summary, Plan: found.Plan, Failures: found.Failures,
		})
	}
	summary, err := templates.JobSummary(sections)
	err = errors.Join(err, appendTo(job.outputFile, outputsOf(r.own)), appendTo(job.summaryFile, summary))
	if err == nil && failed {
		return ErrFailed
	}
	return err
}

// latest leaves out each check that a later one of the job has replaced, and each failure of a stack that was
// checked for drift again.
func latest(findings []bot.Finding) (kept []bot.Finding) {
	failures := map[string]string{}
	for i, found := range findings {
		replaces := func(later bot.Finding) bool { return later.Flow == found.Flow && later.Pull == found.Pull }
		if found.Flow == bot.Drift {
			for _, stack := range found.Plan.Stacks {
				delete(failures, stack.Name)
			}
			maps.Copy(failures, found.Failures)
			found.Failures = failures
		}
		if !slices.ContainsFunc(findings[i+1:], replaces) {
			kept = append(kept, found)
		}
	}
	return kept
}

// annotate reports whether a finding is a failure. What waits for a person is none: its check says so.
func annotate(runner *Runner, found bot.Finding, ofFailure level) bool {
	headline := github.Annotation{Message: describe(found.Flow, found.Pull) + ": " + found.Check.Title}
	for _, note := range found.Check.Annotations {
		runner.annotate(ofFailure, note)
	}
	for _, stack := range slices.Sorted(maps.Keys(found.Failures)) {
		runner.annotate(ofFailure, github.Annotation{Message: fmt.Sprintf("drift check of %s: %s", stack, found.Failures[stack])})
	}
	switch found.Check.Conclusion {
	case github.Failure:
		runner.annotate(ofFailure, headline)
		return true
	case github.ActionRequired:
		runner.annotate(warningLevel, headline)
	}
	return len(found.Failures) > 0
}

func describe(flow bot.Flow, pull int) string {
	if pull == 0 {
		return string(flow)
	}
	return fmt.Sprintf("%s #%d", flow, pull)
}

// outputsOf holds numbers and booleans alone, so no text of anybody's can reach the file. Each stack counts once, by
// its last plan that has something in it: a look after an apply finds nothing.
func outputsOf(findings []bot.Finding) string {
	changes, drift := map[string][]*model.Change{}, false
	for _, found := range findings {
		if found.Plan == nil {
			continue
		}
		for _, stack := range found.Plan.Stacks {
			drift = drift || len(stack.Drift) > 0
			// A drift check proposes, and has no plan of its own.
			if len(stack.Changes) > 0 && found.Flow != bot.Drift {
				changes[stack.Name] = stack.Changes
			}
		}
	}
	counts := model.Count(slices.Concat(slices.Collect(maps.Values(changes))...))
	return fmt.Sprintf("creates=%d\nupdates=%d\nreplaces=%d\ndeletes=%d\nchanges=%d\ndestructive=%t\ndrift=%t\n",
		counts.Create, counts.Update, counts.Replace, counts.Delete, counts.Total(), counts.Replace+counts.Delete > 0, drift)
}
