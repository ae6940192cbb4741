package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// table prints rows in columns.
func (s *screen) table(rows ...[]string) {
	table := tabwriter.NewWriter(s.writer, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		fmt.Fprintln(table, strings.Join(mapped(cells, templates.Printable), "\t"))
	}
	_ = table.Flush() // The screen's own flush returns the same error.
}

func (s *screen) runTable(runs []*model.PastRun) {
	rows := [][]string{{"STARTED", "RUN", "MODE", "RESULT", "ACTOR", "COMMIT", "PULLS", "CHANGES"}}
	for _, run := range runs {
		rows = append(rows, []string{
			moment(run.Started), run.ID.String(), string(run.Mode), string(run.Result),
			cmp.Or(run.Origin.Actor, "-"), cmp.Or(commitOf(run.Origin), "-"), cmp.Or(pullsOf(run.Origin), "-"), extent(run),
		})
	}
	s.table(rows...)
}

func moment(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// commitOf marks a checkout, since the command line may have applied edits on top of it.
func commitOf(origin model.Origin) string {
	if origin.Commit == "" && origin.Checkout != "" {
		return fmt.Sprintf("%.10s+", origin.Checkout)
	}
	return fmt.Sprintf("%.10s", origin.Commit)
}

func pullsOf(origin model.Origin) string {
	return strings.Join(mapped(origin.PullRequests, func(number int) string { return fmt.Sprint("#", number) }), ",")
}

// extent never passes a plan off as what was done.
func extent(run *model.PastRun) string {
	written := counted(run.Recorded, "record") + " written"
	switch {
	case run.Mode == model.ForgetMode:
		return fmt.Sprint(run.Recorded, " forgotten")
	case run.Planned.Total() == 0:
		return written
	case run.Result == model.Succeeded:
		return templates.Done(run.Planned)
	}
	return "planned " + templates.Counts(run.Planned) + "; " + written
}

func (s *screen) pastRun(run *model.PastRun) {
	verdict := alarm
	if run.Result == model.Succeeded {
		verdict = green
	}
	s.line(bold.of("Run ", run.ID.String()), plain.of(": ", string(run.Mode), ", "), verdict.of(string(run.Result)), plain.of(", ", extent(run)))
	facts := []string{moment(run.Started)}
	for _, fact := range [][2]string{{"by ", run.Origin.Actor}, {"commit ", commitOf(run.Origin)}, {"from ", pullsOf(run.Origin)}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	s.line(plain.of("  ", strings.Join(facts, ", ")), took(run.Finished.Sub(run.Started)))
	s.line()
	for _, change := range run.Changes {
		s.pastChange(change)
	}
	for _, failure := range run.Failures {
		s.paragraph(red.of("  ✗ "), "    ", model.Problem{Address: failure.Address, Message: failure.Message}.String())
	}
	if len(run.Failures) > 0 {
		s.line()
	}
}

func (s *screen) pastChange(change *model.PastChange) {
	look := looks[change.Action]
	s.line(look.style.of("  ", cmp.Or(look.sign, "*"), " ", string(change.Action), " "), bold.of(change.Address.String()))
	note := func(parts ...string) { s.line(faint.of("      # ", strings.Join(parts, ""))) }
	if change.Action == model.Forget {
		note("its record was dropped with no cloud call")
	}
	for _, line := range templates.Diff(&change.Change) {
		s.line(lineStyles[line.Kind].of("      ", line.String()))
	}
	for _, path := range change.Restored {
		note(path.String(), " was put back to its recorded value")
	}
	if change.Unsettled {
		note("the run has no result for its last call")
	}
	s.line()
}
