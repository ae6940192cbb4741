package syntax

import "strings"

var operators = strings.Fields("+ * / ~/ % ** == != < > <= >= && || |> ?? ->")

func (p *parser) expression() {
	if p.depth++; p.depth < maxDepth {
		for more := true; more; {
			p.operand()
			for p.take("is", "as") {
				p.typeName()
			}
			more = p.take(operators...) || p.takeJoined("-")
		}
	}
	p.depth--
}

func (p *parser) operand() {
	p.takeAll("-", "!")
	switch {
	case p.take("if"):
		p.at++
		p.expression()
		p.take("else")
		p.expression()
	case p.take("let"):
		p.at++
		p.expression()
	case p.take("new"):
		if p.peek(0).Text != "{" {
			p.typeName()
		}
	case p.take("import", "read"):
		p.take("*", "?")
	default:
		p.at++
	}
	for more := true; more; {
		if more = p.take(".", "?."); more {
			p.at++
		} else {
			more = p.take("!!", "{") || p.takeJoined("(", "[")
		}
	}
}

func (p *parser) qualifiedName() {
	for p.at++; p.take("."); {
		p.at++
	}
}

func (p *parser) typeName() {
	if p.depth++; p.depth < maxDepth {
		for more := true; more; more = p.take("|", "->") {
			p.take("*")
			p.qualifiedName()
			if p.take("<") {
				for p.typeName(); p.take(","); {
					p.typeName()
				}
				p.take(">")
			}
			for suffixed := true; suffixed; {
				suffixed = p.takeJoined("?", "(")
			}
		}
	}
	p.depth--
}
