package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trueup-iac/trueup/engine/model"
)

type format string

const (
	textFormat format = "text"
	jsonFormat format = "json"
)

// console is all that a command says. Results go to standard output: as text when they are known, or as one JSON
// document at the end. Progress, questions and errors go to standard error in either format.
type console struct {
	format   format
	out, err *screen
	report   report
	apply    applyLine
}

func newConsole(chosen format) *console {
	return &console{format: chosen, out: newScreen(os.Stdout), err: newScreen(os.Stderr)}
}

// withConsole gives a command --output, and runs body so that it ends in one report and an exit status.
func withConsole(command *cobra.Command, body func(ctx context.Context, c *console, args []string) error) *cobra.Command {
	var chosen format
	registerOutput(command.Flags(), &chosen)
	command.RunE = func(command *cobra.Command, args []string) error {
		c := newConsole(chosen)
		c.apply = newApplyLine(command.Flags(), args)
		err := body(command.Context(), c, args)
		if cause := context.Cause(command.Context()); cause != nil && (errors.Is(err, cause) || errors.Is(err, context.Canceled)) {
			err = errInterrupted
		}
		return c.finish(err)
	}
	return command
}

var errInterrupted = errors.New("interrupted")

func registerOutput(flags *pflag.FlagSet, chosen *format) {
	flags.VarP(oneOf(chosen, textFormat, jsonFormat), "output", "o", "print text, or one JSON document")
}

// requestedFormat finds --output in arguments that cobra has refused, so that a script still gets its document.
func requestedFormat(args []string) format {
	var chosen format
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	registerOutput(flags, &chosen)
	// The caller is about to report what is wrong with the arguments. A format that cannot be read stays text.
	_ = flags.Set("output", cmp.Or(strings.TrimSpace(os.Getenv(variableOf("output"))), string(textFormat)))
	_ = flags.Parse(args)
	return chosen
}

func (c *console) showPlan(proposed *proposal) {
	c.report.setPlan(proposed.Plan, c.apply)
	c.report.setEdit(proposed.edit)
	if c.format == textFormat {
		c.out.plan(proposed, c.apply)
	}
}

func (c *console) showSurvey(found *model.Plan) {
	c.report.setPlan(found, c.apply)
	if c.format == textFormat {
		c.out.survey(found, c.apply)
	}
}

func (c *console) showOutcome(outcome *model.Outcome, plan *model.Plan) {
	c.report.setOutcome(outcome)
	if c.format == textFormat {
		c.out.outcome(outcome, plan)
	}
}

func (c *console) showWritten(file string) {
	c.report.Written = append(c.report.Written, file)
	if c.format == textFormat {
		c.out.line(green.of("Edited ", file))
	}
}

func (c *console) showGuidance(manual []model.Guidance) {
	if c.format == textFormat {
		c.out.guidance(manual)
	}
}

func (c *console) showStopped(plan *model.Plan, applied []string) {
	if c.format == textFormat {
		c.out.stopped(plan, applied)
	} else {
		c.err.stopped(plan, applied)
	}
}

func (c *console) showInventory(records []*model.Record) {
	c.report.setInventory(records)
	if c.format == textFormat {
		c.out.inventory(records)
	}
}

// finish reports how the command ended.
func (c *console) finish(err error) exitStatus {
	status, said := errors.AsType[exitStatus](err)
	if err != nil && !said {
		status, c.report.Errors = exitError, problemsOf(err)
	}
	var unprinted error
	if c.format == jsonFormat {
		unprinted = c.out.document(&c.report)
	}
	unprinted = errors.Join(unprinted, c.out.flush())
	c.err.problems(c.report.Errors)
	if unprinted != nil {
		status = exitError
		c.err.problems(problemsOf(fmt.Errorf("printing the result: %w", unprinted)))
	}
	_ = c.err.flush() // There is nowhere left to say so.
	return status
}

func problemsOf(err error) model.Problems {
	if problems, ok := errors.AsType[model.Problems](err); ok {
		return problems
	}
	return model.Problems{{Message: err.Error()}}
}
