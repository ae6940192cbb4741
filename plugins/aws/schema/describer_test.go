package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/aws/schema"
)

const widgetType = "AWS::Test::Widget"

func widget(t *testing.T, members, body string) *model.Resource {
	t.Parallel()
	project := registry{}.with(t, widgetType, members).generate(t, widgetType)
	return evaluate(t, project, "main.pkl", map[string]string{widgetType: body})[widgetType]
}

func hintAt(t *testing.T, r *model.Resource, path string) *model.Hint {
	t.Helper()
	hints, complete := along(r.Schema, path)
	require.True(t, complete, path)
	return hints[len(hints)-1]
}

func requireProperties(t *testing.T, r *model.Resource, want string) {
	t.Helper()
	value, err := model.ParseJSON([]byte(want))
	require.NoError(t, err)
	require.Equal(t, value, r.Properties)
}

func TestNamesReachAWSAsItSpellsThem(t *testing.T) {
	r := widget(t, `"description": "a\r*/ \"\"\" \\(x)\n}\u0000\u2028class", "properties": {
		"DBInstanceClass": {"type": "string"}, "IPv6Address": {"type": "string"}, "RoleARNs": {"type": "string"},
		"Target": {"type": "string"}, "Label": {"type": "string"}, "Res": {"type": "string"}, "Override": {"type": "string"},
		"lower": {"type": "string"}, "Lower": {"type": "string"}, "a-b": {"enum": ["\"\\(x)"]}, "Owner": {"type": "string"},
		"Mapping": {"type": "object", "properties": {"Listing": {"type": "object", "properties": {"In": {"type": "integer"}}}}}},
		"readOnlyProperties": ["/properties/Owner"]`,
		`dbInstanceClass = "a"; ipv6Address = "b"; roleARNs = "c"; targetValue = "d"; labelValue = "e"; resValue = "f"
		`+"`override` = \"g\"; mapping { listing { `in` = 1 } }"+`; lower = "h"; lowerValue = "i"; ab = #""\(x)"#`)
	requireProperties(t, r, `{"DBInstanceClass": "a", "IPv6Address": "b", "RoleARNs": "c", "Target": "d", "Label": "e", "Res": "f",
		"Override": "g", "Mapping": {"Listing": {"In": 1}}, "Lower": "h", "lower": "i", "a-b": "\"\\(x)"}`)
	assert.True(t, hintAt(t, r, "Owner").ReadOnly)
}

func TestFlagsFollowPathsThroughASharedDefinition(t *testing.T) {
	r := widget(t, `"definitions": {"Place": {"type": "object", "properties": {
			"Zone": {"type": "string"}, "Id": {"type": "string"}, "Next": {"$ref": "#/definitions/Place"}}}},
		"properties": {"Home": {"$ref": "#/definitions/Place"}, "Away": {"type": "array", "items": {"$ref": "#/definitions/Place"}},
			"Name": {"type": "string"}, "VersionId": {"type": "string"},
			"Endpoint": {"type": "object", "properties": {"Address": {"type": "string"}}}},
		"createOnlyProperties": ["/properties/Home/Zone"], "writeOnlyProperties": ["/properties/Away/*/Zone"],
		"conditionalCreateOnlyProperties": ["/properties/Name"], "propertyTransform": {"/properties/Name": "$lowercase(Name)"},
		"readOnlyProperties": ["/properties/Away/*/Id", "/properties/Endpoint/Address", "/properties/VersionId"]`,
		`home { next { next { zone = "a" } } }; away { new { zone = "b" } }`)
	requireProperties(t, r, `{"Home": {"Next": {"Next": {"Zone": "a"}}}, "Away": [{"Zone": "b"}]}`)
	assert.Equal(t, &model.Hint{Name: "zone", Kind: model.KindText, CreateOnly: true}, hintAt(t, r, "Home/Zone"))
	assert.Equal(t, &model.Hint{Name: "zone", Kind: model.KindText, WriteOnly: true}, hintAt(t, r, "Away/Zone"))
	assert.Equal(t, &model.Hint{Name: "zone", Kind: model.KindText}, hintAt(t, r, "Home/Next/Zone"))
	assert.Equal(t, &model.Hint{Name: "name", Kind: model.KindText, MayReplace: true, Format: model.FormatAnyCase}, hintAt(t, r, "Name"))
	assert.Equal(t, &model.Hint{Name: "endpointAddress", ReadOnly: true}, hintAt(t, r, "Endpoint/Address"))
	assert.Equal(t, &model.Hint{Name: "versionId", ReadOnly: true, Volatile: true}, hintAt(t, r, "VersionId"))
	assert.True(t, hintAt(t, r, "Away/Id").ReadOnly)
	assert.False(t, hintAt(t, r, "Home/Id").ReadOnly)
}

func TestCollectionsAndAlternatives(t *testing.T) {
	r := widget(t, `"definitions": {"Nest": {"type": "array", "items": {"$ref": "#/definitions/Nest"}}}, "properties": {
		"Steps": {"type": "array", "items": {"type": "integer"}}, "Nest": {"$ref": "#/definitions/Nest"},
		"Zones": {"type": "array", "insertionOrder": false, "items": {"type": "string"}},
		"WidgetTags": {"type": "array", "items": {"properties": {"Key": {"type": "string"}, "Value": {"type": "string"}}}},
		"Labels": {"type": "object", "patternProperties": {".*": {"type": "string"}}}, "Port": {"type": ["integer", "string"]},
		"Source": {"oneOf": [
			{"type": "object", "properties": {"Kind": {"enum": ["s3"]}, "Bucket": {"type": "string"}}, "required": ["Kind", "Bucket"]},
			{"type": "object", "properties": {"Kind": {"enum": ["web"]}, "Url": {"type": "string"}}, "required": ["Kind", "Url"]}]}}`,
		`steps { 2; 1 }; widgetTags { new { key = "a"; value = "b" } }; labels { ["x"] = "y" }; port = 1; source { kind = "web"; url = "u" }`)
	requireProperties(t, r, `{"Steps": [2, 1], "WidgetTags": [{"Key": "a", "Value": "b"}], "Labels": {"x": "y"}, "Port": 1,
		"Source": {"Kind": "web", "Url": "u"}}`)
	assert.Equal(t, model.Array, hintAt(t, r, "Steps").Collection)
	assert.Equal(t, model.Set, hintAt(t, r, "Zones").Collection)
	assert.Equal(t, []string{"Key"}, hintAt(t, r, "WidgetTags").IndexFields)
	assert.Equal(t, model.KindMap, hintAt(t, r, "Labels").Kind)
}

func TestAReferenceFitsEveryScalar(t *testing.T) {
	r := widget(t, `"properties": {"Mode": {"type": "string", "enum": ["a"]}, "On": {"type": "boolean"}, "Size": {"type": "number"},
		"Ports": {"type": "array", "items": {"type": "integer"}}}`,
		`local it = formae.secret("IT"); mode = it; on = it; size = it; ports { it }`)
	it := r.Properties["Mode"]
	assert.Equal(t, model.Object{"Mode": it, "On": it, "Size": it, "Ports": model.List{it}}, r.Properties)
	assert.Equal(t, model.KindNumber, hintAt(t, r, "Size").Kind)
}

const documents = `"properties": {"PolicyDocument": {"type": "object"}, "PolicyText": {"type": "string"},
	"RedrivePolicy": {"type": ["object", "string"]}, "SslPolicy": {"type": "string"}}`

func TestDocumentsAreSentInTheFormThatAWSTakes(t *testing.T) {
	r := widget(t, documents, `policyDocument = #"{"default": [1]}"#; policyText { Statement { new { Effect = "Allow" } } }
		redrivePolicy = new Mapping { ["max"] = 3 }`)
	requireProperties(t, r, `{"PolicyDocument": {"default": [1]}, "PolicyText": "{\"Statement\":[{\"Effect\":\"Allow\"}]}",
		"RedrivePolicy": {"max": 3}}`)
	for name, format := range map[string]model.Format{
		"PolicyDocument": model.FormatPolicy, "PolicyText": model.FormatPolicy, "RedrivePolicy": model.FormatJSON, "SslPolicy": "",
	} {
		assert.Equal(t, format, hintAt(t, r, name).Format, name)
	}
}

func TestReferencesSurviveInADocumentThatIsParsed(t *testing.T) {
	r := widget(t, documents, `local it = formae.secret("IT"); redrivePolicy { A = "x\(it)"; B = it }
		policyDocument = #"{"A": "x\#(it)", "B": \#(new JsonRenderer {}.renderValue(it))}"#`)
	assert.Equal(t, r.Properties["RedrivePolicy"], r.Properties["PolicyDocument"])
}

func TestSecretsGoByName(t *testing.T) {
	want := map[string]bool{
		"MasterUserPassword": true, "ClientSecret": true, "AuthToken": true, "PrivateKey": true, "SecretString": true, "PreSharedKey": true,
		"Datakey": true, "MetadataKey": false,
		"SecretArn": false, "ClientToken": false, "PasswordPolicy": false, "KmsKey": false, "PublicKey": false, "TokenUrl": false,
	}
	members := `"properties": {"ManageMasterUserPassword": {"type": "boolean"}`
	for name := range want {
		members += `, "` + name + `": {"type": "string"}`
	}
	r := widget(t, members+"}", "")
	for name, hint := range r.Schema.Fields {
		assert.Equal(t, want[name], hint.Secret, name)
	}
}

func TestParentsComeFromListParameters(t *testing.T) {
	const child = `"properties": {"FarmId": {"type": "string"}}, "handlers": {"create": {}, "read": {}, "delete": {},
		"list": {"handlerSchema": {"required": ["FarmId"]}}`
	describer := schema.NewDescriber(registry{}.
		with(t, "AWS::Test::Farm", `"properties": {"Id": {"type": "string"}}, "primaryIdentifier": ["/properties/Id"]`).
		with(t, "AWS::Test::Barn", child+"}").
		with(t, "AWS::Test::Tractor", child+`, "update": {}}`).
		with(t, "AWS::Other::Barn", child+"}"))

	barn, err := describer.Describe(t.Context(), "AWS::Test::Barn")
	require.NoError(t, err)
	assert.Equal(t, "AWS::Test::Farm", barn.Parent)
	assert.Equal(t, []model.ListParam{{ParentProperty: "Id", ListParameter: "FarmId"}}, barn.ListParams)
	assert.True(t, barn.Discoverable)
	assert.True(t, barn.Fields[0].Hint.CreateOnly, "it has no update handler")

	// A tractor can move to another farm, and the other barn's service has no farms.
	for _, name := range []string{"AWS::Test::Tractor", "AWS::Other::Barn"} {
		orphan, err := describer.Describe(t.Context(), name)
		require.NoError(t, err)
		assert.Empty(t, orphan.Parent, name)
		assert.False(t, orphan.Discoverable, name)
	}
}
