package templates

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes any text safe to show on one line of a terminal or a job's log. Control, bidirectional and
// invisible characters become escapes such as \x1b, and so does the start of a workflow command.
func Printable(text string) string {
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&safe, `\x%02x`, text[0])
		case visible(r):
			safe.WriteRune(r)
		default:
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	// The Actions runner obeys "##[" anywhere in a line, and "::" at its start.
	line := strings.ReplaceAll(safe.String(), "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimLeft(line, " "), "::") {
		return strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}

// PrintableLines is Printable for text that keeps its line breaks and indentation, such as an error.
func PrintableLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

func visible(r rune) bool {
	return unicode.IsPrint(r) &&
		(r < utf8.RuneSelf || !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}
