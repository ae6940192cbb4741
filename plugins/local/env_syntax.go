package local

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	byteOrderMark = "\ufeff"
	blanks        = " \t"
)

var (
	assignment    = regexp.MustCompile(`^[ \t]*(?:export[ \t]+)?(` + keyPattern + `)[ \t]*=`)
	inlineComment = regexp.MustCompile(`[ \t]#`)

	// No error quotes the line, which may hold a secret.
	errNotAssignment = errors.New("expected KEY=value, a comment or a blank line")
	errOpenQuote     = errors.New("the quote is never closed")
	errAfterQuote    = errors.New("only a comment may follow the closing quote")
	errStrayReturn   = errors.New("a carriage return is not followed by a line feed")
	errNUL           = errors.New("a NUL character: save the file as UTF-8")
)

// escapes holds what a backslash means inside double quotes. Before anything else it stands for itself.
var escapes = map[byte]string{'\\': `\`, '"': `"`, '$': "$", '`': "`", 'n': "\n", 'r': "\r", 't': "\t"}

// envText is an environment file, cut up so that String gives back every byte.
type envText struct {
	mark  string
	lines []*envLine
}

// envLine is a comment, a blank line or an assignment, whose quoted value may span lines.
type envLine struct {
	// key is empty unless the line is an assignment.
	key, value string
	// The line's text is before, written and after. written is the value with its quotes.
	before, written, after string
	// newline is the line's own ending, or that of the line above when the file stops without one.
	newline string
	ended   bool
}

// parseEnv is written here because dotenv libraries expand variables, drop comments and quote lines in their errors.
func parseEnv(text string) (*envText, error) {
	rest := strings.TrimPrefix(text, byteOrderMark)
	parsed := &envText{mark: text[:len(text)-len(rest)]}
	fail := func(offset int, err error) error {
		return fmt.Errorf("line %d: %w", 1+strings.Count(text[:offset], "\n"), err)
	}
	if offset := strings.IndexByte(text, 0); offset >= 0 {
		return nil, fail(offset, errNUL)
	}
	for rest != "" {
		line, next, err := parseLine(rest, parsed.newline())
		if err != nil {
			return nil, fail(len(text)-len(rest), err)
		}
		parsed.lines, rest = append(parsed.lines, line), next
	}
	return parsed, nil
}

func parseLine(text, newline string) (line *envLine, rest string, err error) {
	line = &envLine{newline: newline}
	quoted := false
	if match := assignment.FindStringSubmatch(text); match != nil {
		line.key, line.before, text = match[1], match[0], text[len(match[0]):]
		if start := strings.TrimLeft(text, blanks); startsWithQuote(start) {
			quoted = true
			line.before += text[:len(text)-len(start)]
			if line.value, text, err = unquote(start); err != nil {
				return nil, "", err
			}
			line.written = start[:len(start)-len(text)]
		}
	}

	line.after, rest, line.ended = strings.Cut(text, "\n")
	if line.ended {
		line.newline = "\n"
		if after, ok := strings.CutSuffix(line.after, "\r"); ok {
			line.after, line.newline = after, "\r\n"
		}
	}
	// An editor that changes the line endings changes those inside quotes too.
	line.value = strings.ReplaceAll(line.value, line.newline, "\n")

	remark := strings.TrimLeft(line.after, blanks)
	switch {
	case strings.Contains(line.after, "\r"):
		return nil, "", errStrayReturn
	case line.key != "" && !quoted:
		line.takeBareValue()
	case remark == "":
	case quoted && (remark[0] != '#' || remark == line.after):
		return nil, "", errAfterQuote
	case remark[0] != '#':
		return nil, "", errNotAssignment
	}
	return line, rest, nil
}

// takeBareValue moves an unquoted value out of after, and leaves the spaces and the comment around it in place.
func (l *envLine) takeBareValue() {
	value := l.after
	if comment := inlineComment.FindStringIndex(value); comment != nil {
		value = value[:comment[0]]
	}
	value = strings.TrimRight(value, blanks)
	l.value = strings.TrimLeft(value, blanks)
	l.before += value[:len(value)-len(l.value)]
	l.written, l.after = l.value, l.after[len(value):]
}

func startsWithQuote(text string) bool {
	return strings.HasPrefix(text, "'") || strings.HasPrefix(text, `"`)
}

// unquote reads quoted pieces that touch, which is how a shell writes a single quote between single quotes.
func unquote(text string) (value, rest string, err error) {
	var out strings.Builder
	for startsWithQuote(text) {
		at := 1
		for ; at < len(text) && text[at] != text[0]; at++ {
			if text[0] == '"' && text[at] == '\\' && at+1 < len(text) && escapes[text[at+1]] != "" {
				at++
				out.WriteString(escapes[text[at]])
			} else {
				out.WriteByte(text[at])
			}
		}
		if at == len(text) {
			return "", "", errOpenQuote
		}
		for text = text[at+1:]; strings.HasPrefix(text, `\'`); text = text[2:] {
			out.WriteByte('\'')
		}
	}
	return out.String(), text, nil
}

// newline returns the ending for a line added at the bottom.
func (t *envText) newline() string {
	if len(t.lines) == 0 {
		return "\n"
	}
	return t.lines[len(t.lines)-1].newline
}

// decidingLines returns the last assignment to each key.
func (t *envText) decidingLines() map[string]*envLine {
	deciding := make(map[string]*envLine, len(t.lines))
	for _, line := range t.lines {
		if line.key != "" {
			deciding[line.key] = line
		}
	}
	return deciding
}

// add appends an assignment with no value yet.
func (t *envText) add(key string) *envLine {
	line := &envLine{key: key, before: key + "=", newline: t.newline(), ended: true}
	t.lines = append(t.lines, line)
	return line
}

func (t *envText) String() string {
	var text strings.Builder
	text.WriteString(t.mark)
	for index, line := range t.lines {
		text.WriteString(line.before + line.written + line.after)
		// A value of several lines is read by its own line's ending, so it always gets one.
		if line.ended || index < len(t.lines)-1 || strings.Contains(line.written, "\n") {
			text.WriteString(line.newline)
		}
	}
	return text.String()
}
