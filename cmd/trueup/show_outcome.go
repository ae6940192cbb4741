package main

import (
	"fmt"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func (s *screen) outcome(outcome *model.Outcome, plan *model.Plan) {
	s.line()
	s.warnings(outcome.Warnings)
	for _, stack := range outcome.Stacks {
		verdict := green.of("Applied ", stack.Name)
		did := tally{changes: stack.Done}
		if stack.Result == model.Succeeded {
			did.absorbs = tallyOf(plan.Stack(stack.Name)).absorbs
		} else {
			verdict = alarm.of("Stack ", stack.Name, " ", string(stack.Result))
		}
		done := did.phrase(templates.Done, "absorbed")
		if len(stack.Skipped) > 0 {
			done += fmt.Sprintf(", %d not tried", len(stack.Skipped))
		}
		s.line(verdict, plain.of(": ", done), took(stack.Took))
		for _, failure := range stack.Failures {
			s.paragraph(red.of("  ✗ "), "    ", model.Problem{Address: failure.Address, Message: failure.Message}.String())
		}
	}
}

// took leaves out the times that nobody waited for.
func took(duration time.Duration) span {
	if duration < time.Second {
		return span{}
	}
	return faint.of(" (", duration.Round(time.Second).String(), ")")
}
