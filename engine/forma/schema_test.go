package forma_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestSchemaOfAClass(t *testing.T) {
	const tag, rule, either = "@cloud/cloud.pkl#Tag", "@cloud/cloud.pkl#Rule", "@cloud/cloud.pkl#Login|@cloud/cloud.pkl#Rule"
	ruleShape := model.Shape{
		"Port":     {Name: "port", Kind: model.KindNumber},
		"Protocol": {Name: "protocol", Kind: model.KindText},
		"Children": {Name: "children", Element: &model.Hint{Shape: rule}},
	}
	eitherShape := model.Shape{"Password": {Name: "password", Kind: model.KindText, Secret: true, WriteOnly: true}}
	maps.Copy(eitherShape, ruleShape)

	assert.Equal(t, &model.Schema{
		Type: "Cloud::Compute::Box", Class: "Box", Module: "@cloud/cloud.pkl", Discoverable: true,
		Fields: model.Shape{
			"Text":     {Name: "text", Kind: model.KindText},
			"Count":    {Name: "count", Kind: model.KindNumber},
			"Enabled":  {Name: "enabled", Kind: model.KindBool},
			"Anything": {Name: "anything"},
			"DNSName":  {Name: "dnsName", Kind: model.KindText, Format: model.FormatAnyCase, MayReplace: true},
			"Tags":     {Name: "tags", Collection: model.EntitySet, IndexFields: []string{"Key"}, Element: &model.Hint{Shape: tag}},
			"Rules": {
				Name: "rules", Collection: model.EntitySet, IndexFields: []string{"Port", "Protocol"}, Element: &model.Hint{Shape: rule},
			},
			"Steps":    {Name: "steps", Collection: model.Array, Element: &model.Hint{Kind: model.KindText}},
			"Labels":   {Name: "labels", Kind: model.KindMap, Element: &model.Hint{Kind: model.KindText}},
			"MainRule": {Name: "mainRule", Shape: rule},
			"Either":   {Name: "either", Shape: either},
		},
		Shapes: map[string]model.Shape{
			tag: {"Key": {Name: "key", Kind: model.KindText}, "Value": {Name: "value"}}, rule: ruleShape, either: eitherShape,
		},
	}, evaluate(t, box("")).Resources[0].Schema)
}

func TestOutputsEnterTheSchema(t *testing.T) {
	schema := labelled(t, evaluate(t, withNetwork("")), "app", "net").Schema
	assert.Equal(t, []string{"NetworkID"}, schema.Identifier)
	assert.Equal(t, &model.Hint{Name: "id", ReadOnly: true}, schema.Fields["NetworkID"])
	assert.Equal(t, &model.Hint{Name: "cidr", Kind: model.KindText, CreateOnly: true}, schema.Fields["Cidr"])
	assert.True(t, schema.Fields["Endpoint"].ReadOnly)
	assert.Equal(t, &model.Hint{Name: "token", ReadOnly: true, Secret: true, Volatile: true},
		schema.Root().At(model.PathTo("Endpoint", "Token")).Hint)
}

func TestPassword(t *testing.T) {
	result := evaluate(t, files{"main.pkl": inStack("app", `password; new cloud.Box { label = "box"; text = password.res.value }`) +
		`local password = new formae.Password { label = "db"; rotationKey = "1" }`})
	password := result.Resources[0]
	assert.Equal(t, model.Address{Stack: "app", Type: model.PasswordType, Label: "db"}, password.Address)
	assert.Nil(t, password.Target)
	assert.Equal(t, model.Object{"Length": model.Int(32), "Symbols": text(""), "RotationKey": text("1")}, password.Properties)
	assert.Equal(t, &model.Hint{Name: "value", ReadOnly: true, Secret: true, Volatile: true}, password.Schema.Fields["Value"])
	assert.Equal(t, model.Reference{Address: password.Address, Property: "Value"}, result.Resources[1].Properties["Text"])
}

func TestHandWrittenSchemas(t *testing.T) {
	result := evaluate(t, files{
		"schemas/mine/mine.pkl": `import "@formae/formae.pkl"
class ResourceHint extends formae.ResourceHint { docs: String? }
class FieldHint extends formae.FieldHint {}`,
		"schemas/mine/queue/reader.pkl": `import "@formae/formae.pkl"
import "@cloud/cloud.pkl"
import "../mine.pkl"
const type = "Cloud::Queue::Reader"
@mine.ResourceHint {
  type = module.type
  identifier = "Id"
  parent = "Cloud::Queue::Queue"
  listParam = new Listing {
    new formae.ListProperty { parentProperty = "Name"; listParameter = "Queue" }
    new formae.ListProperty { parentProperty = "Zone"; listParameter = "Zone" }
  }
}
open class Reader extends formae.Resource {
  @mine.FieldHint { createOnly = true }
  queue: String|formae.Resolvable
  @mine.FieldHint {}
  tags: Listing<cloud.Tag>?
}`,
		"schemas/bare/queue.pkl": `extends "@formae/formae.pkl"
import "@formae/formae.pkl"
@ResourceHint {
  type = "Cloud::Queue::Queue"
  discoverable = false
  listParam = new formae.ListProperty { parentProperty = "A"; listParameter = "B" }
}
open class Queue extends formae.Resource {
  @FieldHint {}
  type: String = "fifo"
  @FieldHint { outputField = "Alias" }
  aliasName: String?
  ` + "`override`" + `: Boolean = true
}`,
		"schemas/cloud/cloud.pkl": "an embedded package wins over this",
		"main.pkl": header + `import "@mine/queue/reader.pkl"
import "@bare/queue.pkl"
local jobs = new queue.Queue { label = "q"; aliasName = "x" }
forma {
  new formae.Stack { label = "app" }; ` + prodTarget + `
  jobs; new reader.Reader { label = "r"; queue = jobs.res.ref("Name") }
}`,
	})

	queue, reader := result.Resources[0], result.Resources[1]
	assert.Equal(t, model.Object{"Type": text("fifo"), "Alias": text("x"), "Override": model.Bool(true)}, queue.Properties)
	assert.False(t, queue.Schema.Discoverable)
	assert.Equal(t, []model.ListParam{{ParentProperty: "A", ListParameter: "B"}}, queue.Schema.ListParams)
	assert.Equal(t, model.Object{"Queue": model.Reference{Address: queue.Address, Property: "Name"}}, reader.Properties)
	assert.Equal(t, "@mine/queue/reader.pkl", reader.Schema.Module)
	assert.Equal(t, "Cloud::Queue::Queue", reader.Schema.Parent)
	assert.Len(t, reader.Schema.ListParams, 2)
	assert.True(t, reader.Schema.Fields["Queue"].CreateOnly)
}

func TestSubclassesKeepTheirHints(t *testing.T) {
	result := evaluate(t, files{"main.pkl": inStack("app", `new Small { label = "box"; mainRule = new Guarded { key = "k" } }`) + `
local class Small extends cloud.Box { dnsName = "small" }
local class Guarded extends cloud.Rule {
  @formae.FieldHint { secret = true }
  key: String
}`})
	resource := result.Resources[0]
	assert.Equal(t, model.Object{"DNSName": text("small"), "MainRule": model.Object{"Key": text("k")}}, resource.Properties)
	assert.Equal(t, "Box", resource.Schema.Class)
	assert.Equal(t, model.KindText, resource.Schema.Fields["DNSName"].Kind)
	assert.True(t, resource.Schema.Root().At(model.PathTo("MainRule", "Key")).Secret)
}

func TestFaultySchemas(t *testing.T) {
	const hinted = `@formae.ResourceHint { type = "Cloud::Thing" } local class Thing extends formae.Resource `
	for class, want := range map[string]string{
		`local class Thing extends formae.Resource`:                                                              "no @ResourceHint",
		`@formae.ResourceHint { type = "a/b" } local class Thing extends formae.Resource`:                        "write it like",
		hinted + `{ @formae.FieldHint {} alias: String? }`:                                                       "an option of every resource",
		hinted + `{ a: Int?; A: Int? }`:                                                                          "sends both a and A as A",
		hinted + `{ @formae.FieldHint { updateMethod = "EntitySet" } a: Listing<cloud.Tag> }`:                    "needs an indexField",
		hinted + `{ @formae.FieldHint { updateMethod = "EntitySet"; indexField = "Id" } a: Listing<cloud.Tag> }`: "do not have",
	} {
		t.Run(want, func(t *testing.T) {
			problem := refusal(t, files{"main.pkl": inStack("app", `new Thing { label = "a" }`) + class})
			assert.Contains(t, problem.Message, want)
			assert.Equal(t, model.Position{File: "main.pkl", Line: 8}, problem.Position)
		})
	}
}
