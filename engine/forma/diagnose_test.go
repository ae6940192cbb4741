package forma_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestAnErrorPointsAtTheUsersCode(t *testing.T) {
	assert.Equal(t, model.Problem{
		Position: model.Position{File: "main.pkl", Line: 7, Column: 15},
		Message:  "Expected value of type `Boolean`, but got type `String`.\nValue: \"yes\"",
		Excerpt:  "7 | enabled = \"yes\"\n              ^^^^^",
	}, refusal(t, box("\n    enabled = \"yes\"\n")))
}

func TestPklErrors(t *testing.T) {
	const thing = `import "@formae/formae.pkl"
@formae.ResourceHint { type = "Cloud::Thing" }
class Thing extends formae.Resource { size: Int(this > 0) }`
	withThing := func(schema, entries string) files {
		return files{"schemas/own/own.pkl": schema, "main.pkl": importing("@own/own.pkl", inStack("app", entries))}
	}
	for name, c := range map[string]struct {
		project     files
		place, want string
	}{
		"syntax":           {box("text = "), "main.pkl:6:40", "Unexpected token"},
		"misspelt":         {box(`texts = ""`), "main.pkl:6:32", "Did you mean text"},
		"own name":         {files{"main.pkl": box("text = text")["main.pkl"] + `local text = "a"`}, "main.pkl:6:39", "In `text = text`"},
		"own name's label": {box("stack = stack.label"), "main.pkl:6", "In `stack = stack`"},
		"recursion":        {files{"main.pkl": box("count = f(1)")["main.pkl"] + `local function f(n) = 1 + f(n)`}, "main.pkl:8:27", "never ends"},
		"secret name":      {box(`text = formae.secret("a b")`), "main.pkl:6:39", "Type constraint"},
		"schema's rule":    {withThing(thing, `new own.Thing { label = "a"; size = 0 }`), "main.pkl:6:37", "this > 0"},
		"broken schema":    {withThing(thing+"}", `new own.Thing { label = "a" }`), "schemas/own/own.pkl:3:60", "Invalid token"},
		"never set": {
			withThing(thing, boxWith("a", "")+"\nnew own.Thing { label = \"b\" }\n"+boxWith("c", "")),
			"main.pkl:7", "Thing \"b\": Tried to read property `size`",
		},
		"no label": {files{"main.pkl": inStack("app", "new cloud.Box {}")}, "main.pkl", "entry 3 of the forma"},
		"in an import": {
			files{"lib/é x.pkl": "\nx = throw(\"no\")", "main.pkl": box(`text = import("lib/é x.pkl").x`)["main.pkl"]}, "lib/é x.pkl:2:5", "no",
		},
	} {
		t.Run(name, func(t *testing.T) {
			problem := refusal(t, c.project)
			assert.Equal(t, c.place, problem.Position.String(), problem)
			assert.Contains(t, problem.String(), c.want)
			assert.NotContains(t, problem.String(), "trueup.invalid")
		})
	}
}

func TestEachBrokenFileIsReportedBriefly(t *testing.T) {
	long := strings.Repeat("x", 5000)
	_, err := try(t, files{
		"a.pkl": box(`text = "` + long + `"; count = nope`)["main.pkl"], "b.pkl": box(`text = throw("` + long + `")`)["main.pkl"],
	}.fs())
	var problems model.Problems
	require.ErrorAs(t, err, &problems)
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0].Excerpt, "count = nope")
	assert.Less(t, len(err.Error()), 2500)
}
