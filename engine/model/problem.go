package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Position is a place in the project. File is relative to its root, with slashes. Line and Column count from 1 and
// are zero when unknown.
type Position struct {
	File   string `json:"file,omitzero"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
}

func (p Position) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			text += ":" + strconv.Itoa(p.Column)
		}
	}
	return text
}

// Problem is a fault in the user's input, with its cause, its place and the way out.
type Problem struct {
	Position Position `json:"position,omitzero"`
	Address  Address  `json:"address,omitzero"`
	Message  string   `json:"message"`
	Advice   string   `json:"advice,omitzero"`
	// Excerpt is preformatted detail, such as the source lines that Pkl points at.
	Excerpt string `json:"excerpt,omitzero"`
}

func (p Problem) String() string {
	var text strings.Builder
	if p.Position.File != "" {
		text.WriteString(p.Position.String() + ": ")
	}
	if !p.Address.IsZero() {
		text.WriteString(p.Address.String() + ": ")
	}
	text.WriteString(p.Message)
	for _, more := range []string{p.Excerpt, p.Advice} {
		if more != "" {
			text.WriteString("\n" + more)
		}
	}
	return text.String()
}

// Problems is the error for input that cannot be used. It lists every fault found, so that one run shows them all.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems in order of place, or nil when there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	slices.SortStableFunc(p, func(a, b Problem) int {
		return cmp.Or(
			strings.Compare(a.Position.File, b.Position.File), cmp.Compare(a.Position.Line, b.Position.Line),
			a.Address.Compare(b.Address), strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(p)
}

// Warning is something that a person should know and that stops nothing.
type Warning struct {
	// Stack is empty for a warning about the whole project.
	Stack   string  `json:"stack,omitzero"`
	Address Address `json:"address,omitzero"`
	Message string  `json:"message"`
}
