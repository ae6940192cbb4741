package forma_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
)

func plainForma(entries ...string) string {
	return header + "forma {\n" + strings.Join(entries, "\n") + "\n}\n"
}

func stack(label string) string { return `new formae.Stack { label = "` + label + `" }` }

func target(label, region string) string {
	return `new formae.Target { label = "` + label + `"; config = new cloud.Config { region = "` + region + `" } }`
}

func boxWith(label, body string) string {
	return `new cloud.Box { label = "` + label + `"; ` + body + ` }`
}

const otherPlugin = `local class Other extends formae.TargetConfig { fixed plugin: String = "Other" }`
const otherTarget = `new formae.Target { label = "other"; config = new Other {} }`

func TestDefaultStacksAndTargets(t *testing.T) {
	result := evaluate(t, files{
		"dev.pkl":  plainForma(stack("dev"), target("main", "south"), otherTarget, boxWith("a", "")) + otherPlugin,
		"prod.pkl": plainForma(stack("prod"), target("main", "north"), target("spare", "east"), boxWith("a", `target = "main"`)),
		"more.pkl": plainForma(stack("prod"), boxWith("b", `target = "spare"`),
			boxWith("c", "stack = "+stack("dev")+"; target = "+target("inline", "west"))),
	})
	for address, region := range map[[2]string]string{
		{"dev", "a"}: "south", {"prod", "a"}: "north", {"prod", "b"}: "east", {"dev", "c"}: "west",
	} {
		assert.Equal(t, region, labelled(t, result, address[0], address[1]).Target.Config.Text("region"), address)
	}
	assert.Len(t, result.Stacks, 2)
	assert.Len(t, result.Targets, 5)

	result = evaluate(t, files{"a.pkl": plainForma(stack("a"), boxWith("a", "")), "b.pkl": inStack("b", ""), "c.pkl": inStack("c", "")})
	assert.Equal(t, "prod", result.Resources[0].Target.Label)
}

func TestFaultyDeclarations(t *testing.T) {
	a, north, south := boxWith("a", ""), target("t", "north"), target("t", "south")
	for want, project := range map[string]files{
		"declares no stack":                {"a.pkl": plainForma(north, a)},
		"several stacks (x, y): set stack": {"a.pkl": plainForma(stack("x"), stack("y"), north, a)},
		`no stack "nope"`:                  box(`stack = "nope"`),
		"no target for the plugin Cloud":   {"a.pkl": plainForma(stack("x"), a)},
		"(prod, t): set target":            {"a.pkl": inStack("x", north+"\n"+a)},
		`no target "nope"`:                 box(`target = "nope"`),
		"is for the plugin Other":          {"a.pkl": inStack("x", otherTarget+"\n"+boxWith("a", `target = "other"`)) + otherPlugin},
		"another target with this label":   {"a.pkl": plainForma(north, south)},
		"other files declare different": {
			"a.pkl": plainForma(north), "b.pkl": plainForma(south), "c.pkl": plainForma(stack("x"), boxWith("a", `target = "t"`)),
		},
		"for a different target, at a.pkl:8": {
			"a.pkl": plainForma(stack("x"), north, a), "b.pkl": plainForma(stack("x"), south, boxWith("b", "")),
		},
		"other settings at a.pkl:6": {
			"a.pkl": plainForma(stack("x")), "b.pkl": plainForma(`new formae.Stack { label = "x"; autoReconcile = true }`),
		},
		"twice, at a.pkl:6 and at a.pkl:7": {"a.pkl": inStack("x", a+"\n"+a)},
		"twice, at a.pkl:6 and at b.pkl:6": {"a.pkl": inStack("x", a), "b.pkl": inStack("x", a)},
		"holds a slash":                    {"a.pkl": inStack("x/y", a)},
		"is empty":                         {"a.pkl": inStack("x", boxWith("", ""))},
		"control character":                {"a.pkl": inStack("x", boxWith(`a\nb`, ""))},
		"limit of 512":                     {"a.pkl": inStack("x", boxWith(strings.Repeat("a", 513), ""))},
		"label must be plain text":         {"a.pkl": inStack("x", boxWith(`a\(formae.secret("A"))`, ""))},
		"takes no target":                  {"a.pkl": inStack("x", `new formae.Password { label = "p"; target = "prod" }`)},
		"cannot refer to a resource":       {"a.pkl": plainForma(target("t", `\(new cloud.Network { label = "n" }.res.id)`))},
		"adopt must be plain text":         withNetwork(`adopt = id`),
		"a type cannot change":             box(`alias = "app/Cloud::Other/box"`),
	} {
		t.Run(want, func(t *testing.T) { assert.Contains(t, refusal(t, project).Message, want) })
	}
}

func TestOptions(t *testing.T) {
	resource := evaluate(t, withNetwork(`protect = true; createBeforeDestroy = true; adopt = "i-1"; alias = "a/b/c"
		dependsOn { net; net }
		ignore {
		  "count"; " DNSName "; "tags[key=deploy]"; #"Tags[Key="a],b"].value"#; "mainRule.port"; "steps[0]"
		  "rules[port=80, protocol=tcp]"; #"labels["a.b"]"#; "anything.goes.here"
		}`)).Resources[0]

	assert.Empty(t, resource.Properties)
	assert.Equal(t, "i-1", resource.Adopt)
	assert.Equal(t, model.Address{Stack: "app", Type: "Cloud::Compute::Box", Label: "a/b/c"}, resource.Alias)
	assert.Equal(t, model.Options{
		Protect: true, CreateBeforeDestroy: true, DependsOn: []model.Address{network("app", "net")},
		Ignore: []model.Path{
			model.PathTo("Count"), model.PathTo("DNSName"),
			{{Field: "Tags"}, {Key: model.Object{"Key": text("deploy")}}},
			{{Field: "Tags"}, {Key: model.Object{"Key": text("a],b")}}, {Field: "Value"}},
			model.PathTo("MainRule", "Port"),
			{{Field: "Steps"}, {Position: 1}},
			{{Field: "Rules"}, {Key: model.Object{"Port": model.Int(80), "Protocol": text("tcp")}}},
			model.PathTo("Labels", "a.b"), model.PathTo("Anything", "goes", "here"),
		},
	}, resource.Options)

	moved := evaluate(t, box(`alias = "old/Cloud::Compute::Box/was"`)).Resources[0]
	assert.Equal(t, model.Address{Stack: "old", Type: "Cloud::Compute::Box", Label: "was"}, moved.Alias)
}

func TestFaultyIgnorePaths(t *testing.T) {
	for path, want := range map[string]string{
		"":                           "write a path like",
		"tags[key=a":                 "write a path like",
		"nope":                       "no property nope",
		"mainRule.nope":              "no property nope",
		"count.more":                 "not an object",
		"tags.key":                   "not an object",
		"tags[0]":                    "only an element of an Array",
		"steps[a=b]":                 "only an element of an EntitySet",
		"rules[port=80]":             "identified by Port and Protocol",
		"rules[port=x,protocol=tcp]": "not a number",
	} {
		t.Run(path, func(t *testing.T) { assert.Contains(t, refusal(t, box(`ignore { "`+path+`" }`)).Message, want) })
	}
}
