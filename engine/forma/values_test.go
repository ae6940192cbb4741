package forma_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
)

type text = model.String

// withNetwork returns a project whose box can refer to the network as id.
func withNetwork(body string) files {
	return files{"main.pkl": inStack("app", `new cloud.Box { label = "box"; `+body+` }; net`) +
		`local net = new cloud.Network { label = "net" }; local id = net.res.id`}
}

func TestValues(t *testing.T) {
	id := networkID("app", "net")
	escaped := func(value model.Value) model.Value { return model.Encoded{Encoding: model.JSONEscape, Of: value} }
	const json = `new JsonRenderer { indent = "" }.renderValue`
	for code, want := range map[string]model.Value{
		`null`:                                  nil,
		`formae.explicitNull`:                   model.Null{},
		`""`:                                    text(""),
		`9007199254740993`:                      model.Number("9007199254740993"),
		`-0.25`:                                 model.Number("-0.25"),
		`new Listing {}`:                        model.List{},
		`List(true, null, formae.explicitNull)`: model.List{model.Bool(true), model.Null{}},
		`Set("a")`:                              model.List{text("a")},
		`new Dynamic { "a" }`:                   model.List{text("a")},
		`new Dynamic { fooBar = 1; ["a.b"] = 2; gone = null }`: model.Object{"fooBar": model.Int(1), "a.b": model.Int(2)},
		`new Mapping { [80] = "web" }`:                         model.Object{"80": text("web")},
		`new cloud.Access { roleName = "x" }`:                  model.Object{"RoleName": text("x")},
		`"TrueUpToken is only a word".base64`:                  text("VHJ1ZVVwVG9rZW4gaXMgb25seSBhIHdvcmQ="),

		`id`:                        id,
		`net.res.ref("A.B")`:        model.Reference{Address: id.Address, Property: "A.B"},
		`"a\(id)" + id`:             model.Template{text("a"), id, id},
		`List(id, "b").join(",")`:   model.Template{id, text(",b")},
		`formae.secret("DB_1")`:     model.SecretName("DB_1"),
		`formae.base64("x=\(id)")`:  model.Encoded{Encoding: model.Base64, Of: model.Template{text("x="), id}},
		json + `(List(id))`:         model.Template{text(`["`), escaped(id), text(`"]`)},
		json + `(` + json + `(id))`: model.Template{text(`"\"`), escaped(escaped(id)), text(`\""`)},
		`new YamlRenderer {}.renderDocument(Map("a", id))`: model.Template{text(`a: "`), escaped(id), text("\"\n")},
	} {
		t.Run(code, func(t *testing.T) {
			assert.Equal(t, want, labelled(t, evaluate(t, withNetwork("anything = "+code)), "app", "box").Properties["Anything"])
		})
	}
}

func TestPropertyNames(t *testing.T) {
	result := evaluate(t, withNetwork(`dnsName = "A"; count = id; labels { ["fooBar"] = "x"; ["no"] = null }
		mainRule { children { new { port = 1 } } }; tags = formae.explicitNull; steps {}`))
	assert.Equal(t, model.Object{
		"DNSName": text("A"), "Count": networkID("app", "net"), "Labels": model.Object{"fooBar": text("x")},
		"MainRule": model.Object{"Children": model.List{model.Object{"Port": model.Int(1)}}},
		"Tags":     model.Null{}, "Steps": model.List{},
	}, result.Resources[0].Properties)
}

func TestValuesThatCannotBeSent(t *testing.T) {
	for code, want := range map[string]string{
		`id.toUpperCase()`:          "cut or edited",
		`id.toLowerCase()`:          "cut or edited",
		`id.take(3)`:                "cut or edited",
		`id.takeLast(3)`:            "cut or edited",
		`id.split(":")[1]`:          "cut or edited",
		`id.replaceAll("-", "_")`:   "cut or edited",
		`id.reverse()`:              "cut or edited",
		`id.base64`:                 "formae.base64",
		`"a\(id)".base64`:           "formae.base64",
		`"ab\(id)".base64`:          "formae.base64",
		`"a\(id.base64)".base64`:    "formae.base64",
		`Map(id, 1)`:                "a key must be plain text",
		`Map(1, 1, "1", 2)`:         "twice",
		`"a\(formae.explicitNull)"`: "cannot be part of a text",
		`net`:                       "through res",
		`5.min`:                     "toUnit",
		`Bytes(1)`:                  "Bytes",
		`Pair(1, 2)`:                "can be sent",
		`(x) -> x`:                  "can be sent",
		`NaN`:                       "finite",
		`new JsonRenderer {}`:       "cannot be sent",
		`new Dynamic { a = 1; 2 }`:  "both elements and named values",
		`IntSeq(0, 101).fold(1, (inner, _) -> List(inner))`: "limit of 100",
	} {
		t.Run(code, func(t *testing.T) {
			problem := refusal(t, withNetwork("anything = "+code))
			assert.Contains(t, problem.Message, want)
			assert.True(t, strings.HasPrefix(problem.Message, "Anything"), problem.Message)
			assert.Equal(t, "app/Cloud::Compute::Box/box", problem.Address.String())
			assert.Equal(t, model.Position{File: "main.pkl", Line: 6}, problem.Position)
		})
	}
}

func TestLineEndsAndByteOrderMarksChangeNothing(t *testing.T) {
	clean := box("text = \"\"\"\n  one\n\n  two\n  \"\"\"")
	saved := files{"main.pkl": "\uFEFF" + strings.ReplaceAll(clean["main.pkl"], "\n", "\r\n")}
	result := evaluate(t, saved)
	assert.Equal(t, evaluate(t, clean), result)
	assert.Equal(t, text("one\n\ntwo"), result.Resources[0].Properties["Text"])
}

func TestOverrides(t *testing.T) {
	result := evaluate(t, files{"main.pkl": header + `forma {
  ` + prodTarget + `
  for (name in List("dev", "prod")) {
    new formae.Stack { label = name }
    ...List(new cloud.Box { label = "web"; stack = name; tags { new { key = "a"; value = 1 } } })
  }
} {
  [[this is cloud.Box && this.label == "web" && this.stack == "prod"]] { tags { [[this.key == "a"]] { value = 2 } } }
} {
  [[this is cloud.Box && this.label == "web"]] { enabled = true }
}`})
	for stack, value := range map[string]int64{"dev": 1, "prod": 2} {
		assert.Equal(t, model.Object{
			"Enabled": model.Bool(true), "Tags": model.List{model.Object{"Key": text("a"), "Value": model.Int(value)}},
		}, labelled(t, result, stack, "web").Properties)
	}
}
