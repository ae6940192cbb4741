package source

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// editText writes new text between the delimiters that a string literal has.
func (d *drafter) editText(literal *syntax.Node, before model.Value, after model.String) {
	delimiter, text := syntax.DelimiterOf(literal.Text), d.plain(after)
	if !delimiter.MultiLine() {
		quoted := delimiter.Pounds + `"` + escapeLine(text, delimiter) + `"` + delimiter.Pounds
		d.splices = append(d.splices, splice{literal.Span, quoted})
		return
	}
	written := strings.SplitAfter(literal.Text, "\n")
	opening, closing := written[0], written[len(written)-1]
	indent := closing[:len(closing)-len(strings.TrimLeft(closing, " \t"))]

	// A line that is still there keeps its spelling, and with that its interpolations.
	spellings := map[string]string{}
	old, _ := d.bindings.bind(before).(model.String)
	if lines := strings.Split(string(old), "\n"); len(lines) == len(written)-2 {
		for i, line := range lines {
			spellings[line] = written[i+1]
		}
	}
	lines := each(strings.Split(text, "\n"), func(line string) string {
		switch {
		case spellings[line] != "":
			return spellings[line]
		case line == "":
			return d.file.lineEnd
		}
		return indent + escapeLine(line, delimiter) + d.file.lineEnd
	})
	d.splices = append(d.splices, splice{literal.Span, opening + strings.Join(lines, "") + closing})
}

var shortEscapes = map[rune]string{'\n': "n", '\r': "r", '\t': "t"}

// escapeLine escapes only what would mean something between the delimiters, and what cannot be seen.
func escapeLine(text string, delimiter syntax.Delimiter) string {
	escape, closer := `\`+delimiter.Pounds, delimiter.Quotes+delimiter.Pounds
	var escaped strings.Builder
	for at, r := range text {
		opensMultiLine := at == 0 && r == '"' && !delimiter.MultiLine()
		switch {
		case strings.HasPrefix(text[at:], escape), strings.HasPrefix(text[at:], closer), opensMultiLine:
			escaped.WriteString(escape + string(r))
		case unicode.IsPrint(r), r == '\t' && delimiter.MultiLine():
			escaped.WriteRune(r)
		case shortEscapes[r] != "":
			escaped.WriteString(escape + shortEscapes[r])
		default:
			fmt.Fprintf(&escaped, "%su{%X}", escape, r)
		}
	}
	return escaped.String()
}
