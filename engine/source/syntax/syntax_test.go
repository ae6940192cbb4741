package syntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/source/syntax"
)

var tokenLists = [][]string{
	{"a", "=", `"x \("y \(f(")")) }") z"`, "// a \" {"},
	{`##"a "# \#(b) \##("c") "##`, "/* } \" */", "`a } b`", "/// doc"},
	{"\"\"\"\n  a \" }\n  \\(\"\"\"\n  b\n  \"\"\")\n  \"\"\"", "1.5e-3", "0xFF", ".5", "...?", "?.", "->"},
	{`"\\"`, `"\""`, `"\(a /* ) */)"`, `""`},
}

func TestLexKeepsEachStringAndCommentWhole(t *testing.T) {
	for _, want := range tokenLists {
		source := "\uFEFF" + strings.Join(want, " ") + "\r\n"
		var got []string
		for _, token := range syntax.Lex(source) {
			if token.Kind != syntax.Space {
				got = append(got, source[token.Start:token.End])
			}
		}
		require.Equal(t, want, got)
	}
}

var memberLists = [][]string{
	{"a = 1", "b { c } { d }", `["k"] = 2`, "[[this.a == 1]] { b = 2 }", "e"},
	{"a = if (b) 1\nelse let (c = 2) c + 3", "-1", "(a) { b = 1 }", "new Listing<a.B|C> {}.toList()\n.length"},
	{"for (a in b) { a }", "when (a) { b } else { c }", "...a.map((it) -> it[0])", "a is String? && b!!"},
	{"/// Doc.\n@A { b = 1 }\nlocal a: Mapping<String, Int(this > 0)>? = null", "local function f(a): Int = a", `import("a.pkl").b`},
	{`amends "a.pkl"`, `import* "b/*.pkl" as b`, "open class A extends b.C { d: Int }", `typealias E = "f"|*G`, `read?("h")`},
}

func TestParseFindsWhereMembersEnd(t *testing.T) {
	for _, want := range memberLists {
		for _, separator := range []string{"\n", "; // }\r\n"} {
			source := "x {" + strings.Join(want, separator) + "}"
			var got []string
			for _, m := range syntax.Parse(source).Members[0].Value[0].Members {
				got = append(got, source[m.Start:m.End])
			}
			require.Equal(t, want, got)
		}
	}
}

func TestDeepNestingIsBounded(t *testing.T) {
	for _, opener := range []string{"{", `"\(`, "if (a) ", "a: B<"} {
		source := strings.Repeat(opener, 100_000)
		require.Equal(t, len(source), syntax.Parse(source).End)
	}
}

func FuzzLex(f *testing.F) {
	for _, parts := range append(tokenLists, memberLists...) {
		f.Add(strings.Join(parts, "\n"))
	}
	f.Fuzz(func(t *testing.T, source string) {
		at := 0
		for _, token := range syntax.Lex(source) {
			if token.Start != at || token.End <= at {
				t.Fatalf("the token %v follows byte %d", token, at)
			}
			at = token.End
		}
		require.Equal(t, len(source), at)
		syntax.Parse(source).Walk(func(n *syntax.Node) {
			n.Literal()
			for _, m := range n.Members {
				m.Name()
				m.Object()
				if m.Start < n.Start || m.End > n.End || m.Start >= m.End {
					t.Fatalf("the member %v is not inside %v", m.Span, n.Span)
				}
			}
		})
	})
}
