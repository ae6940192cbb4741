package syntax

import (
	"regexp"
	"strconv"
	"strings"
)

// Node is a token of code, or a pair of brackets with all that is between them.
type Node struct {
	Token
	// Text is the token, or the opening bracket.
	Text     string
	Children []*Node
	// Members is set for braces.
	Members []*Member
	// apart is set after a line break, where a bracket or a minus starts a new member.
	apart bool
	// docStart is where the node's doc comment starts, or else the node.
	docStart int
}

// Parse returns the module as one node. Brackets that are nested too deep stay plain symbols.
func Parse(source string) *Node {
	root := &Node{Token: Token{Span{0, len(source)}, Symbol}}
	open := []*Node{root}
	apart, doc := false, -1
	for _, token := range Lex(source) {
		text, holder := source[token.Start:token.End], open[len(open)-1]
		switch {
		case token.Kind == Space || token.Kind == Comment:
			apart = apart || strings.Contains(text, "\n")
			continue
		case doc < 0:
			doc = token.Start
		}
		switch {
		case token.Kind == DocComment:
			continue
		case text == closers[holder.Text]:
			holder.End, open = token.End, open[:len(open)-1]
			if text == "}" {
				holder.Members = members(holder.Children)
			}
		default:
			node := &Node{Token: token, Text: text, apart: apart, docStart: doc}
			holder.Children = append(holder.Children, node)
			if closers[text] != "" && len(open) < maxDepth {
				open = append(open, node)
			}
		}
		apart, doc = false, -1
	}
	root.Members = members(root.Children)
	return root
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// Walk visits the node and every node inside it, in order.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Identifier returns a name without its backticks.
func (n *Node) Identifier() string { return strings.Trim(n.Text, "`") }

var codePoint = regexp.MustCompile(`^u\{([0-9A-Fa-f]{1,6})\}`)

var escapes = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\\': '\\'}

// Literal returns the value of a one-line string that has no interpolation.
func (n *Node) Literal() (string, bool) {
	if n.Kind != Text {
		return "", false
	}
	d := DelimiterOf(n.Text)
	rest, closed := strings.CutSuffix(n.Text[len(d.Pounds+d.Quotes):], d.Quotes+d.Pounds)
	var value strings.Builder
	for closed && !d.MultiLine() {
		plain, escaped, found := strings.Cut(rest, `\`+d.Pounds)
		value.WriteString(plain)
		switch point := codePoint.FindStringSubmatch(escaped); {
		case !found:
			return value.String(), true
		case point != nil:
			code, _ := strconv.ParseInt(point[1], 16, 32)
			value.WriteRune(rune(code))
			rest = escaped[len(point[0]):]
		case escaped != "" && escapes[escaped[0]] != 0:
			value.WriteByte(escapes[escaped[0]])
			rest = escaped[1:]
		default:
			return "", false
		}
	}
	return "", false
}
