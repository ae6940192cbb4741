package main

import (
	"fmt"
	"time"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func (s *screen) outcome(outcome *model.Outcome) {
	s.line()
	s.warnings(outcome.Warnings)
	for _, stack := range outcome.Stacks {
		verdict := green.of("Applied ", stack.Name)
		if stack.Result != model.Succeeded {
			verdict = alarm.of("Stack ", stack.Name, " ", string(stack.Result))
		}
		done := templates.Done(stack.Done)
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
