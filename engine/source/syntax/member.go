package syntax

import "slices"

// Role is what a member does in its body.
type Role int

const (
	// Element is a bare expression.
	Element Role = iota
	// Property is `name = value` or `name { … }`.
	Property
	// Entry is `[key] = value` or `[key] { … }`.
	Entry
	// Predicate is `[[condition]] { … }`.
	Predicate
	// Generator is a for, a when or a spread, which make any number of members.
	Generator
	// Clause is a module's name, parent or import.
	Clause
	// Definition is a class, a type alias or a function.
	Definition
)

// Member is one member of a module or an object. Its span starts at its doc comment.
type Member struct {
	Span
	Role  Role
	Local bool
	// Key is the name of a property, the brackets of an entry or a predicate, or the keyword of a clause.
	Key *Node
	// Value is the expression, or the bodies of a member that amends.
	Value []*Node
}

// Amends reports whether the member has bodies and no equals sign.
func (m *Member) Amends() bool { return len(m.Value) > 0 && m.Value[0].Text == "{" }

// ValueSpan returns the place of Value, which must not be empty.
func (m *Member) ValueSpan() Span { return Span{m.Value[0].Start, m.Value[len(m.Value)-1].End} }

// Name returns the name of a property, or the literal key of an entry.
func (m *Member) Name() (string, bool) {
	switch {
	case m.Role == Property:
		return m.Key.Identifier(), true
	case m.Role == Entry && len(m.Key.Children) == 1:
		return m.Key.Children[0].Literal()
	}
	return "", false
}

// Literal returns the value of a member that is one plain string.
func (m *Member) Literal() (string, bool) {
	if len(m.Value) != 1 {
		return "", false
	}
	return m.Value[0].Literal()
}

// Object is an expression that starts with object bodies.
type Object struct {
	// Head is `new Class`, `(parent)`, or empty for a member that amends. Tail is what is then done to the object.
	Head, Bodies, Tail []*Node
}

// Object splits the member's value. It has no bodies if the value is another kind of expression.
func (m *Member) Object() Object {
	first := slices.IndexFunc(m.Value, func(n *Node) bool { return n.Text == "{" })
	if first < 0 || first > 0 && m.Value[0].Text != "new" && (first > 1 || m.Value[0].Text != "(") {
		return Object{}
	}
	end := first
	for end < len(m.Value) && m.Value[end].Text == "{" {
		end++
	}
	return Object{m.Value[:first], m.Value[first:end], m.Value[end:]}
}

// IsNew reports whether the object takes nothing from another.
func (o Object) IsNew() bool { return len(o.Head) > 0 && o.Head[0].Text == "new" }

// parser finds where members end. Brackets are single nodes by now, so it never looks inside them.
type parser struct {
	nodes     []*Node
	at, depth int
}

func members(nodes []*Node) []*Member {
	var all []*Member
	for p := (&parser{nodes: nodes}); p.at < len(nodes); {
		if first := p.at; !p.take(";") {
			m := p.member()
			p.at = min(max(p.at, first+1), len(nodes))
			m.Span = Span{nodes[first].docStart, nodes[p.at-1].End}
			all = append(all, m)
		}
	}
	return all
}

var end = &Node{}

func (p *parser) peek(ahead int) *Node {
	if p.at+ahead < len(p.nodes) {
		return p.nodes[p.at+ahead]
	}
	return end
}

func (p *parser) take(texts ...string) bool {
	found := slices.Contains(texts, p.peek(0).Text)
	if found {
		p.at++
	}
	return found
}

func (p *parser) takeJoined(texts ...string) bool { return !p.peek(0).apart && p.take(texts...) }

func (p *parser) takeAll(texts ...string) {
	for more := true; more; {
		more = p.take(texts...)
	}
}

func (p *parser) since(from int) []*Node {
	return p.nodes[min(from, len(p.nodes)):min(p.at, len(p.nodes))]
}

func (p *parser) member() *Member {
	for p.take("@") {
		p.qualifiedName()
		p.take("{")
	}
	from := p.at
	p.takeAll("local", "hidden", "fixed", "const", "open", "abstract", "external")
	m := &Member{Key: p.peek(0), Local: slices.ContainsFunc(p.since(from), func(n *Node) bool { return n.Text == "local" })}
	from, following := p.at, p.peek(1).Text
	switch {
	case following != "(" && p.peek(2).Text != "(" && p.take("import"), p.take("module", "amends", "extends"):
		m.Role = Clause
		p.take("*")
		p.qualifiedName()
		if p.take("as") {
			p.at++
		}
		m.Value = p.since(from + 1)
	case p.take("class", "typealias", "function"):
		m.Role = Definition
		p.definition(m.Key.Text)
	case p.take("for", "when"):
		m.Role = Generator
		p.at += 2
		if p.take("else") {
			p.at++
		}
	case p.take("...", "...?"):
		m.Role = Generator
		p.expression()
	case p.take("["):
		m.Role = Entry
		if inner := m.Key.Children; len(inner) == 1 && inner[0].Text == "[" {
			m.Role, m.Key = Predicate, inner[0]
		}
		m.Value = p.assigned()
	case m.Key.Kind == Name && m.Key.Text != "new" && (following == "=" || following == "{" || following == ":"):
		m.Role = Property
		if p.at++; p.take(":") {
			p.typeName()
		}
		m.Value = p.assigned()
	default:
		p.expression()
		m.Value = p.since(from)
	}
	return m
}

func (p *parser) assigned() []*Node {
	from := p.at
	if p.take("=") {
		p.expression()
		return p.since(from + 1)
	}
	p.takeAll("{")
	return p.since(from)
}

func (p *parser) definition(keyword string) {
	p.typeName()
	if p.take("extends", ":") || keyword == "typealias" && p.take("=") {
		p.typeName()
	}
	p.assigned()
}
