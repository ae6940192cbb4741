// Package syntax finds the tokens and the members of Pkl source, with their places, so that one can be edited and
// every other byte kept. It takes any input: judging the code is left to Pkl.
package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxDepth bounds the nesting of brackets, expressions and interpolations.
const maxDepth = 1000

// Kind is the kind of a token.
type Kind int

const (
	// Space is white space or a byte-order mark.
	Space Kind = iota
	// Comment is a line comment, a block comment or a shebang.
	Comment
	// DocComment belongs to the member below it.
	DocComment
	// Name is an identifier or a keyword.
	Name
	// Number is an integer or a float.
	Number
	// Text is a whole string literal, with the expressions inside it.
	Text
	// Symbol is punctuation, or anything that Pkl does not know.
	Symbol
)

// Span is a range of bytes.
type Span struct{ Start, End int }

// Token is one piece of the source.
type Token struct {
	Span
	Kind Kind
}

// Lex returns tokens that cover the source exactly.
func Lex(source string) []Token {
	var tokens []Token
	for at := 0; at < len(source); {
		kind, size := next(source[at:], 0)
		tokens = append(tokens, Token{Span{at, at + size}, kind})
		at += size
	}
	return tokens
}

var longSymbols = strings.Fields("...? ... ?. ?? !! -> == != <= >= && || |> ** ~/")

func next(rest string, depth int) (Kind, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case isSpace(first):
		return Space, run(rest, isSpace)
	case strings.HasPrefix(rest, "///"):
		return DocComment, run(rest, isInLine)
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#!"):
		return Comment, run(rest, isInLine)
	case strings.HasPrefix(rest, "/*"):
		return Comment, through(rest, 2, "*/")
	case first == '`':
		return Name, through(rest, 1, "`")
	case first == '"' || first == '#':
		pounds := run(rest, func(r rune) bool { return r == '#' })
		if !strings.HasPrefix(rest[pounds:], `"`) {
			return Symbol, pounds
		}
		return Text, textSize(rest, depth)
	case isDigit(rest, 0), first == '.' && isDigit(rest, 1):
		return Number, numberSize(rest)
	case isInName(first):
		return Name, run(rest, isInName)
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(rest, symbol) {
			return Symbol, len(symbol)
		}
	}
	return Symbol, size
}

func isSpace(r rune) bool  { return unicode.IsSpace(r) || r == '\uFEFF' }
func isInLine(r rune) bool { return r != '\n' && r != '\r' }
func isInName(r rune) bool {
	return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
}

func isDigit(text string, at int) bool { return at < len(text) && '0' <= text[at] && text[at] <= '9' }

func run(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

func through(text string, from int, closer string) int {
	if at := strings.Index(text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

func numberSize(text string) int {
	for size := 0; ; size++ {
		size += run(text[size:], isInName)
		if !isDigit(text, size+1) {
			return size
		}
		signed := size > 0 && strings.ContainsAny(text[size:size+1], "+-") && strings.ContainsAny(text[size-1:size], "eE")
		if text[size] != '.' && !signed {
			return size
		}
	}
}

// Delimiter is how a string literal opens and closes.
type Delimiter struct {
	Pounds string
	// Quotes is one quotation mark, or the three of a multi-line string.
	Quotes string
}

// DelimiterOf returns the delimiter of the string literal that the text starts with.
func DelimiterOf(literal string) Delimiter {
	rest := strings.TrimLeft(literal, "#")
	d := Delimiter{Pounds: literal[:len(literal)-len(rest)], Quotes: `"`}
	if strings.HasPrefix(rest, `"""`) {
		d.Quotes = `"""`
	}
	return d
}

// MultiLine reports whether the literal may hold line breaks.
func (d Delimiter) MultiLine() bool { return len(d.Quotes) > 1 }

func textSize(text string, depth int) int {
	d := DelimiterOf(text)
	closer, escape := d.Quotes+d.Pounds, `\`+d.Pounds
	for at := len(closer); at < len(text); {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, closer):
			return at + len(closer)
		case rest[0] == '\n' && !d.MultiLine():
			return at
		case !strings.HasPrefix(rest, escape):
			at++
		case strings.HasPrefix(rest[len(escape):], "(") && depth < maxDepth:
			at += len(escape) + interpolationSize(rest[len(escape):], depth+1)
		default:
			at += len(escape) + 1
		}
	}
	return len(text)
}

func interpolationSize(text string, depth int) int {
	for at, open := 0, 0; at < len(text); {
		switch text[at] {
		case '(':
			open++
		case ')':
			open--
		}
		_, size := next(text[at:], depth)
		if at += size; open == 0 {
			return at
		}
	}
	return len(text)
}
