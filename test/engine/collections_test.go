package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

// tags turns "A=1 B=2" into Pkl.
func tags(pairs string) string {
	code := "tags {"
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		code += ` new { key = "` + key + `"; value = "` + value + `" }`
	}
	return code + " }; "
}

// listing turns "a b" into Pkl.
func listing(property, elements string) string {
	return property + ` { "` + strings.Join(strings.Fields(elements), `"; "`) + `" }; `
}

func TestCollections(t *testing.T) {
	t.Parallel()
	set := func(elements string) string { return listing("securityGroups", elements) }
	array := func(elements string) string { return listing("processingSteps", elements) }
	cases := []struct {
		name, before, after string
		mode                model.Mode
		// want is what the cloud holds afterwards, and empty where nothing may change.
		property, want string
		paths          []string
	}{
		{name: "a set ignores order", before: set("a b c"), after: set("c a b")},
		{name: "a set ignores duplicates", before: set("a b"), after: set("a b a")},
		{name: "adding what a set has changes nothing", before: set("a b"), after: set("b"), mode: model.PatchMode},
		{name: "reconcile trims a set", before: set("A B C"), after: set("B D"), property: "SecurityGroups", want: `["B","D"]`},
		{name: "patch adds to a set", before: set("A B C"), after: set("B D"), mode: model.PatchMode, property: "SecurityGroups", want: `["A","B","C","D"]`},
		{name: "a list with no hint is a set", before: listing("holds", "a b"), after: listing("holds", "b a")},
		{name: "a set can be emptied", before: set("a"), after: "securityGroups {}", property: "SecurityGroups", want: `[]`},

		{name: "an array minds order", before: array("a b"), after: array("b a"), property: "ProcessingSteps", want: `["b","a"]`},
		{name: "an array compares by index", before: array("a b c"), after: array("a x c"), property: "ProcessingSteps", want: `["a","x","c"]`, paths: []string{"ProcessingSteps[1]"}},
		{name: "reconcile trims an array", before: array("A B C"), after: array("B D"), property: "ProcessingSteps", want: `["B","D"]`},
		{name: "patch appends to an array", before: array("A B C"), after: array("B D"), mode: model.PatchMode, property: "ProcessingSteps", want: `["A","B","C","D"]`},
		{name: "patch never reorders an array", before: array("a b"), after: array("b a"), mode: model.PatchMode},

		{name: "entries match by key", before: tags("A=1 B=2"), after: tags("B=2 A=1")},
		{name: "only the changed property of an entry is updated", before: tags("A=1 B=2"), after: tags("A=1 B=3"), property: "Tags",
			want: `[{"Key":"A","Value":"1"},{"Key":"B","Value":"3"}]`, paths: []string{"Tags[Key=B].Value"}},
		{name: "reconcile adds new keys and removes missing ones", before: tags("A=1 B=1 C=1"), after: tags("B=1 D=1"), property: "Tags",
			want: `[{"Key":"B","Value":"1"},{"Key":"D","Value":"1"}]`, paths: []string{"Tags[Key=A]", "Tags[Key=C]", "Tags[Key=D]"}},
		{name: "patch adds keys and keeps the rest", before: tags("A=1 B=1 C=1"), after: tags("B=1 D=1"), mode: model.PatchMode, property: "Tags",
			want: `[{"Key":"A","Value":"1"},{"Key":"B","Value":"1"},{"Key":"C","Value":"1"},{"Key":"D","Value":"1"}]`, paths: []string{"Tags[Key=D]"}},
		{name: "patch updates the value of a key", before: tags("A=1 B=1"), after: tags("B=2"), mode: model.PatchMode, property: "Tags",
			want: `[{"Key":"A","Value":"1"},{"Key":"B","Value":"2"}]`, paths: []string{"Tags[Key=B].Value"}},

		{name: "reconcile trims a mapping", before: `labels { ["a"] = "1"; ["b"] = "2" }`, after: `labels { ["b"] = "2" }`, property: "Labels", want: `{"b":"2"}`},
		{name: "patch adds to a mapping", before: `labels { ["a"] = "1" }`, after: `labels { ["b"] = "2" }`, mode: model.PatchMode, property: "Labels", want: `{"a":"1","b":"2"}`},

		{name: "objects with no key are a set, at any depth",
			before: `rules { new { port = 1; ranges { "a"; "b" }; ` + tags("A=1 B=2") + ` } new { port = 2 } }`,
			after:  `rules { new { port = 2 } new { port = 1; ranges { "b"; "a" }; ` + tags("B=2 A=1") + ` } }`},
		{name: "an array inside a set minds order", before: `rules { new { port = 1; hops { "a"; "b" } } }`, after: `rules { new { port = 1; hops { "b"; "a" } } }`,
			property: "Rules", want: `[{"Port":1,"Hops":["b","a"]}]`},
		{name: "a field taken out of a set's element is removed", before: `rules { new { port = 1; note = "x" } }`, after: `rules { new { port = 1 } }`,
			property: "Rules", want: `[{"Port":1}]`},
		{name: "an element and a narrower twin both stay", before: `rules { new { port = 1; note = "x" } }`, after: `rules { new { port = 1 } new { port = 1; note = "x" } }`,
			property: "Rules", want: `[{"Port":1},{"Port":1,"Note":"x"}]`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.apply(w.thing(c.before))
			request := w.thing(c.after)
			request.Mode = c.mode
			result := w.apply(request)
			if c.want == "" {
				require.Empty(t, actions(result.Plan))
				require.Empty(t, result.calls)
				return
			}
			require.Equal(t, []string{"update it"}, actions(result.Plan))
			want, got := parse(t, c.want), w.cloud.Get(w.id("it"))[c.property]
			if list, ok := want.(model.List); ok && c.property != "ProcessingSteps" {
				require.ElementsMatch(t, list, got)
			} else {
				require.Equal(t, want, got)
			}
			if c.paths != nil {
				var paths []string
				for _, property := range result.Changes()[0].Properties {
					paths = append(paths, property.Path.String())
				}
				require.Equal(t, c.paths, paths)
			}
		})
	}
}

func TestASetShowsWhatComesAndGoes(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(listing("securityGroups", "A B C")))
	change := w.apply(w.thing(listing("securityGroups", "B D"))).Changes()[0].Properties[0]
	require.ElementsMatch(t, parse(t, `["A","C"]`), change.Removed)
	require.Equal(t, parse(t, `["D"]`), change.Added)
}

func TestADuplicateKeyIsRefused(t *testing.T) {
	w := newWorld(t)
	require.Contains(t, w.refusal(w.thing(tags("A=1 A=2"))), "main.pkl:5: app/Mem::Test::Thing/it: duplicate key: Tags[Key=A]")
	require.Contains(t, w.refusal(w.thing(`rules { new { port = 1; `+tags("A=1 A=1")+` } }`)), "Rules[0].Tags[Key=A]")
}
