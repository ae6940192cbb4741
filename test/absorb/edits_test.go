package absorb

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const twoTags = `tags { new { key = "a"; value = "1" }; new { key = "b"; value = "2" } }`

func TestPropertiesAreEditedInPlace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, change, after string }{
		"a scalar":          {`note = "a"; count = 1 /* one */`, `{"Count":-2}`, `note = "a"; count = -2 /* one */`},
		"an expression":     {"`count` = 1 + 2; note = \"}\"", `{"Count":4}`, "`count` = 4; note = \"}\""},
		"an addition":       {`count = 1`, `{"Note":"n","Holds":["x"]}`, `count = 1; holds { "x" }; note = "n"`},
		"removals":          {`count = 1; note = "a"; zone = "z"`, `{"Note":null,"Zone":null}`, `count = 1`},
		"a nested object":   {`storage { size = 1 }`, `{"Storage":{"Kind":"k"}}`, `storage { kind = "k" }`},
		"a Set":             {`holds { "a"; "b"; "c" }`, `{"Holds":["a","c","d"]}`, `holds { "a"; "c"; "d" }`},
		"an Array":          {`processingSteps { "a"; "b" }`, `{"ProcessingSteps":["x","a","y","b"]}`, `processingSteps { "x"; "a"; "y"; "b" }`},
		"an empty list":     {`holds {}`, `{"Holds":["a"]}`, `holds { "a" }`},
		"beside a spread":   {`holds { "a"; ...List("b", "c"); "d" }`, `{"Holds":["b","c","e"]}`, `holds { ...List("b", "c"); "e" }`},
		"a Mapping":         {`labels { ["a"] = "1"; ["b"] = "2" }`, `{"Labels":{"b":"3","c.d":"4"}}`, `labels { ["b"] = "3"; ["c.d"] = "4" }`},
		"an EntitySet":      {twoTags, `{"Tags":[{"Key":"b","Value":"3"},{"Key":"c","Value":"4"}]}`, `tags { new { key = "b"; value = "3" }; new { key = "c"; value = "4" } }`},
		"a class as before": {`rules = new Listing { new mem.Rule { port = 1 } }`, `{"Rules":[{"Port":1},{"Port":2}]}`, `rules = new Listing { new mem.Rule { port = 1 }; new mem.Rule { port = 2 } }`},
		"text from a cloud": {`note = "a"`, `{"Note":"\\(read(\"x\")) \u001b\u202e\n"}`, `note = "\\(read(\"x\")) \u{1B}\u{202E}\n"`},
		"custom delimiters": {`note = #"a"#`, `{"Note":"\\d \"q\" \\#(x) \"#"}`, `note = #"\d "q" \#\#(x) \#"#"#`},
		"multi-line text": {
			"note = \"\"\"\n    one \\(1 + 1)\n    two\n    \"\"\"", `{"Note":"one 2\n\n\\(x) \"\"\"\r"}`,
			"note = \"\"\"\n    one \\(1 + 1)\n\n    \\\\(x) \\\"\"\"\\r\n    \"\"\"",
		},
		"a document": {
			`policy = new Dynamic { Statement { new { Action = "get" } } }`, `{"Policy":{"Statement":[{"Action":["get","put"],"Condition":{"a:b":1}}]}}`,
			`policy = new Dynamic { Statement { new { Action = new Listing { "get"; "put" }; Condition { ["a:b"] = 1 } } } }`,
		},
		"a document as text": {`policy = #"{"A":1}"#`, `{"Policy":"{\"A\":2}"}`, `policy = #"{"A":2}"#`},
	} {
		t.Run(name, func(t *testing.T) {
			code := func(members string) string {
				return `forma { SETTING; new mem.Thing { label = "it"; ` + members + ` } }`
			}
			p := withForma(t, code(c.before))
			require.Empty(t, p.absorb(p.change("it", c.change)))
			require.Equal(t, expand(code(c.after)), p.read("main.pkl"))
		})
	}
}

func TestEveryOtherByteIsKept(t *testing.T) {
	t.Parallel()
	const before = `// label = "it" {
forma {
  SETTING
  new mem.Thing {
    label = "it"
    count   =   1 // why
    zone = "z"
    engine = "e" // a remark
    note = """
      a
      """
    holds {
      "a"
    }
  }
}`
	after := strings.NewReplacer("=   1", "=   2", "    zone = \"z\"\n", "", `engine = "e" `, "", "      a\n", "      a\n      b\n",
		"\"a\"\n    }\n", "\"a\"\n      \"b\"\n    }\n    storage { size = 1 }\n").Replace(before)
	saved := func(code string) string {
		return "\uFEFF" + strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace(expand(code))
	}
	p := newProject(t, map[string]string{"main.pkl": saved(before)})
	require.Empty(t, p.absorb(p.change("it", `{"Count":2,"Zone":null,"Engine":null,"Note":"a\nb","Holds":["a","b"],"Storage":{"Size":1}}`)))
	require.Equal(t, saved(after), p.read("main.pkl"))
}

const loop = `forma {
  SETTING
  for (n in List(1, 2)) { new mem.Thing { label = "web-\(n)"; count = 1; labels { ["a"] = "1" }; ` + twoTags + ` } }
}`

func overriding(label string, members ...string) string {
	return "  [[this is mem.Thing && this.label == \"" + label + "\"]] {\n    " + strings.Join(members, "\n    ") + "\n  }\n"
}

func TestAnOverrideIsAddedUpdatedAndDropped(t *testing.T) {
	p := withForma(t, loop)
	for _, step := range []struct {
		change string
		want   []string
	}{
		{`{"Count":2}`, []string{`count = 2 /* replaces 1 */`}},
		{`{"Count":3,"Tags":[{"Key":"a","Value":"9"},{"Key":"b","Value":"2"}]}`, []string{
			`count = 3 /* replaces 1 */`, `tags { [[this.key == "a"]] { value = "9" } } /* replaces "1" */`,
		}},
		{`{"Count":1,"Labels":{},"Tags":[{"Key":"a","Value":"1"},{"Key":"c","Value":"3"}]}`, []string{
			`tags = (super.tags.toList().filter((it) -> it.key != "b").toListing()) { new mem.Tag { key = "c"; value = "3" } } /* replaces {Key: "b", Value: "2"} */`,
			`labels = super.labels.toMap().remove("a").toMapping() /* replaces "1" */`,
		}},
	} {
		require.Empty(t, p.absorb(p.change("web-2", step.change)))
		require.Equal(t, expand(loop)+" {\n"+overriding("web-2", step.want...)+"}", p.read("main.pkl"))
		require.Empty(t, p.declare().Warnings)
	}
	require.Empty(t, p.absorb(p.change("web-2", `{"Labels":{"a":"1"},"Tags":[{"Key":"a","Value":"1"},{"Key":"b","Value":"2"}]}`)))
	require.Equal(t, expand(loop), p.read("main.pkl"))
}

func TestWhatOthersShareIsOverridden(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		code, change string
		want         []string
	}{
		"a value that another reads": {
			`local it = new mem.Thing { label = "it"; count = 1 }; forma { SETTING; it; new mem.Thing { label = "b"; count = it.count } }`,
			`{"Count":2}`, []string{`count = 2 /* replaces 1 */`},
		},
		"a shared list": {
			`local all = new Listing { "a" }; forma { SETTING; new mem.Thing { label = "it"; holds = all } }`,
			`{"Holds":["a","b"]}`, []string{`holds { "b" } /* replaces nothing */`},
		},
		"a value computed from the changed one": {
			`forma { SETTING; new mem.Thing { label = "it"; count = 1; note = "\(count)" } }`,
			`{"Count":2}`, []string{`count = 2 /* replaces 1 */`, `note = "1" /* replaces nothing */`},
		},
		"after a person's own predicate": {
			`local function f(n) = new mem.Thing { label = n }; forma { SETTING; f("it") } { [[this is mem.Thing]] { count = 1 } }`,
			`{"Count":null}`, []string{`count = null /* replaces 1 */`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			code := strings.Replace(c.code, "; forma", "\nforma", 1)
			p := withForma(t, code)
			require.Empty(t, p.absorb(p.change("it", c.change)))
			require.Equal(t, expand(code)+" {\n"+overriding("it", c.want...)+"}", p.read("main.pkl"))
		})
	}
}

func TestAnOverrideNamesItsStack(t *testing.T) {
	t.Parallel()
	for stack, test := range map[string]string{
		`s`:                              `this.stack == "app"`,
		`new formae.Stack { label = s }`: `(if (this.stack is String?) this.stack ?? "app" else this.stack.label) == "app"`,
	} {
		t.Run(stack, func(t *testing.T) {
			p := withForma(t, `forma { SETTING; new formae.Stack { label = "b" }
				for (s in List("app", "b")) { new mem.Thing { label = "it"; stack = `+stack+` } } }`)
			require.Empty(t, p.absorb(p.change("it", `{"Count":2}`)))
			require.Contains(t, p.read("main.pkl"), `[[this is mem.Thing && this.label == "it" && `+test+`]]`)
		})
	}
}

func TestAModuleIsEditedOnlyIfNoOtherFileImportsIt(t *testing.T) {
	t.Parallel()
	const module = imports + `it = new mem.Thing { label = "it"; count = 1 }`
	main := expand("import \"lib/things.pkl\"\nforma { SETTING; things.it }")
	p := newProject(t, map[string]string{"main.pkl": main, "lib/things.pkl": module})
	require.Empty(t, p.absorb(p.change("it", `{"Count":2}`)))
	require.Equal(t, main, p.read("main.pkl"))
	edited := strings.Replace(module, "1", "2", 1)
	require.Equal(t, edited, p.read("lib/things.pkl"))

	p.write("lib/other.pkl", `all = import*("thin*.pkl")`)
	require.Empty(t, p.absorb(p.change("it", `{"Count":3}`)))
	require.Equal(t, main+" {\n"+overriding("it", "count = 3 /* replaces 2 */")+"}", p.read("main.pkl"))
	require.Equal(t, edited, p.read("lib/things.pkl"))
}

func TestOverridesThatHideANewerValueOrMatchNothingAreReported(t *testing.T) {
	p := withForma(t, loop)
	p.declare()
	require.Equal(t, 1, p.evaluations)
	require.Empty(t, p.absorb(p.change("web-2", `{"Count":2}`)))
	p.write("main.pkl", strings.Replace(p.read("main.pkl"), "count = 1", "count = 5", 1))
	require.Equal(t, "The override at main.pkl:9 hides a newer value of count. Remove it to take that value, "+
		"or keep it and change its note to /* replaces 5 */.", p.declare().Warnings[0].Message)
	p.write("main.pkl", strings.Replace(p.read("main.pkl"), "List(1, 2)", "List(1)", 1))
	require.Contains(t, p.declare().Warnings[0].Message, `main.pkl:8 matches nothing: the forma has no Thing labelled "web-2"`)
}
