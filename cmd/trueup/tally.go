package main

import (
	"fmt"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// tally counts what needs a confirmation: changes, and absorbs that the code does not have yet.
type tally struct {
	changes model.Counts
	absorbs int
}

func tallyOf(stacks ...*model.StackPlan) tally {
	part := model.Plan{Stacks: stacks}
	t := tally{changes: model.Count(part.Changes())}
	for _, drift := range part.Drift() {
		if drift.Decision == model.Absorb && !drift.InCode {
			t.absorbs++
		}
	}
	return t
}

func (t tally) empty() bool { return t.changes.Total()+t.absorbs == 0 }

func (t tally) String() string { return t.phrase(templates.Counts, "to absorb") }

func (t tally) phrase(changes func(model.Counts) string, absorbing string) string {
	switch {
	case t.absorbs == 0:
		return changes(t.changes)
	case t.changes.Total() == 0:
		return fmt.Sprintf("%d %s", t.absorbs, absorbing)
	}
	return fmt.Sprintf("%s, %d %s", changes(t.changes), t.absorbs, absorbing)
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
