package source

import (
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source/syntax"
)

// Screen knows what is secret in a project's code.
type Screen struct {
	// names holds the Pkl names of the properties that are hinted as secret.
	names map[string]bool
	// secret holds the lines of those properties' values, and public the lines of all others.
	secret, public map[string]bool
}

func newScreen(declared *model.Forma, absorptions []model.Absorption) Screen {
	s := Screen{names: map[string]bool{}, secret: map[string]bool{}, public: map[string]bool{}}
	for _, resource := range declared.Resources {
		s.learn(resource.Schema.Root(), resource.Properties, false)
	}
	for _, a := range absorptions {
		s.learn(a.Schema.Root(), a.After, false)
	}
	return s
}

func (s Screen) learn(at model.Cursor, value model.Value, isSecret bool) {
	isSecret = isSecret || at.Secret
	switch v := value.(type) {
	case model.Object:
		for name, hint := range at.Fields() {
			if hint.Secret {
				s.names[pklName(at, name)] = true
			}
		}
		for name, member := range v {
			s.learn(at.Field(name), member, isSecret)
		}
	case model.List:
		for _, element := range v {
			s.learn(at.Elements(), element, isSecret)
		}
	case model.Template:
		for _, part := range v {
			s.learn(at, part, isSecret)
		}
	case model.Encoded:
		s.learn(at, v.Of, isSecret)
	case model.SecretName:
		s.public[string(v)] = true
	default:
		known := s.public
		if isSecret {
			known = s.secret
		}
		text, _ := model.ScalarText(value)
		for _, line := range filledLines(text) {
			known[line] = true
		}
	}
}

func filledLines(text string) []string {
	return slices.DeleteFunc(each(strings.Split(text, "\n"), strings.TrimSpace), func(line string) bool { return line == "" })
}

// Hide returns Pkl with a mark in the place of each secret literal, and with as many lines. A literal is secret if
// a secret property has its value, or if it stands under such a property's name and is not known as a public value.
func (s Screen) Hide(code string) string {
	if len(s.names) == 0 {
		return code
	}
	var shown strings.Builder
	copied, secretUntil := 0, 0
	secretEnds := map[int]int{}
	syntax.Parse(code).Walk(func(n *syntax.Node) {
		for _, m := range n.Members {
			if name, ok := m.Name(); ok && s.names[name] && len(m.Value) > 0 {
				secretEnds[m.Value[0].Start] = m.End
			}
		}
		secretUntil = max(secretUntil, secretEnds[n.Start])
		if (n.Kind == syntax.Text || n.Kind == syntax.Number) && s.hides(n, n.Start < secretUntil) {
			shown.WriteString(code[copied:n.Start] + "(secret)" + strings.Repeat("\n", strings.Count(n.Text, "\n")))
			copied = n.End
		}
	})
	return shown.String() + code[copied:]
}

func (s Screen) hides(literal *syntax.Node, underSecretName bool) bool {
	text, ok := literal.Literal()
	if !ok {
		text = strings.Trim(literal.Text, `#"`)
	}
	return slices.ContainsFunc(filledLines(text), func(line string) bool { return s.secret[line] || underSecretName && !s.public[line] })
}
