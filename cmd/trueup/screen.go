package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/fatih/color"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// screen is standard output or standard error. All text reaches it through write, which makes it printable, so no
// caller has to know which of it came from a user or a cloud.
type screen struct {
	// writer remembers its first error, which flush returns.
	writer   *bufio.Writer
	terminal bool
	// escapes is set when the terminal understands escape sequences.
	escapes bool
	colours bool
}

func newScreen(file *os.File) *screen {
	terminal := term.IsTerminal(int(file.Fd()))
	escapes := terminal && os.Getenv("TERM") != "dumb"
	return &screen{bufio.NewWriter(file), terminal, escapes, escapes && os.Getenv("NO_COLOR") == ""}
}

type style []color.Attribute

var (
	plain  style
	bold   = style{color.Bold}
	faint  = style{color.Faint}
	green  = style{color.FgGreen}
	yellow = style{color.FgYellow}
	cyan   = style{color.FgCyan}
	red    = style{color.FgRed}
	alarm  = style{color.FgRed, color.Bold}
	alert  = style{color.FgYellow, color.Bold}
)

// span is text in one style.
type span struct {
	style style
	text  string
}

func (s style) of(parts ...string) span { return span{s, strings.Join(parts, "")} }

func (s *screen) write(spans ...span) {
	for _, span := range spans {
		text := templates.Printable(span.text)
		if s.colours && span.style != nil {
			painter := color.New(span.style...)
			painter.EnableColor()
			text = painter.Sprint(text)
		}
		s.raw(text)
	}
}

func (s *screen) raw(text string) { _, _ = s.writer.WriteString(text) }

func (s *screen) line(spans ...span) {
	s.write(spans...)
	s.raw("\n")
}

// paragraph prints text that may have several lines: the first after lead, the others indented.
func (s *screen) paragraph(lead span, indent, text string) {
	for line := range strings.SplitSeq(templates.PrintableLines(strings.TrimRight(text, "\n")), "\n") {
		s.line(lead, plain.of(line))
		lead = plain.of(indent)
	}
}

func (s *screen) flush() error { return s.writer.Flush() }

// notice says at once what the command is waiting for or doing.
func (s *screen) notice(text string) {
	s.line(yellow.of(text))
	_ = s.flush() // A notice that cannot be printed is no reason to stop.
}

func (s *screen) problems(problems model.Problems) {
	for _, problem := range problems {
		s.paragraph(alarm.of("Error: "), "  ", problem.String())
	}
}

func (s *screen) document(report *report) error {
	text, err := json.Marshal(report, model.JSON, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	// JSON leaves some control characters and the runner's "##[" as they are. They can only be inside a string,
	// where an escape means the same.
	for _, r := range strings.ReplaceAll(string(text), "##[", `##\u005b`) + "\n" {
		if r == '\n' || unicode.IsPrint(r) {
			_, _ = s.writer.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			s.raw(fmt.Sprintf(`\u%04x`, unit))
		}
	}
	return nil
}
