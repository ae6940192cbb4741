package model_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

var address = model.Address{Stack: "app", Type: "Mem::Test::Thing", Label: "a/b"}

func object(t *testing.T, text string) model.Object {
	t.Helper()
	value, err := model.ParseJSON([]byte(text))
	require.NoError(t, err)
	parsed, ok := value.(model.Object)
	require.True(t, ok)
	return parsed
}

func TestARecordSurvivesJSON(t *testing.T) {
	reference := model.Reference{Address: address, Property: "Endpoint.Port"}
	record := model.Record{
		Address: address, NativeID: "id",
		Declared: model.Object{
			"Text":   model.Encoded{Encoding: model.Base64, Of: model.Template{model.String("x"), reference, model.SecretName("S")}},
			"Secret": model.Secret{Name: "n", Digest: "d", Sealed: "s"},
			"Later":  model.Unknown{},
		},
		Bindings: []model.Binding{{Of: reference, Value: model.Null{}}, {Of: model.SecretName("S"), Value: model.String("")}},
		Observed: object(t, `{"$ref":["a/b/c","Id"],"$$":{"$secret":{}},"Big":12345678901234567890123,"Null":null,"List":[],"Map":{}}`),
		Options:  model.Options{Ignore: []model.Path{{{Field: "Tags"}, {Key: object(t, `{"Key":"a"}`)}, {Position: 1}}}},
		Patch:    &model.Patch{Uses: []model.Address{address}},
	}
	data, err := json.Marshal(record, model.JSON)
	require.NoError(t, err)
	var read model.Record
	require.NoError(t, json.Unmarshal(data, &read, model.JSON))
	require.Equal(t, record, read)
}

func TestNoEncodingReachesAClearSecret(t *testing.T) {
	properties := model.Object{"Password": model.Secret{Name: "n"}.Holding(model.String("hunter2"))}
	data, err := json.Marshal(properties, model.JSON)
	require.NoError(t, err)
	require.NotContains(t, fmt.Sprintf("%s %#v %s", data, properties, model.Display(properties)), "hunter2")
	_, err = model.PlainJSON(properties)
	require.ErrorContains(t, err, "not a plain value")
}

func TestBrokenJSONIsRefused(t *testing.T) {
	for _, text := range []string{"", "[1", `{"a":1,"a":2}`, "1 2", "]"} {
		_, err := model.ParseJSON([]byte(text))
		require.Error(t, err, text)
	}
}

func TestPaths(t *testing.T) {
	const text = `{"Labels":{"a.b":"x"},"Steps":["a","b"],"Tags":[{"Key":"env","Value":"dev"}]}`
	tag := func(key string) model.Path {
		return model.Path{{Field: "Tags"}, {Key: model.Object{"Key": model.String(key)}}, {Field: "Value"}}
	}
	for name, c := range map[string]struct {
		path model.Path
		want model.Value
	}{
		`Labels["a.b"]`:         {model.PathTo("Labels", "a.b"), model.String("x")},
		`Steps[1]`:              {model.Path{{Field: "Steps"}, {Position: 2}}, model.String("b")},
		`Tags[Key=env].Value`:   {tag("env"), model.String("dev")},
		`Tags[Key="a b"].Value`: {tag("a b"), nil},
		`Not.There`:             {model.PathTo("Not", "There"), nil},
	} {
		properties := object(t, text)
		require.Equal(t, name, c.path.String())
		require.Equal(t, c.want, c.path.Get(properties), name)
		require.Equal(t, model.Bool(true), c.path.Get(c.path.Set(properties, model.Bool(true))), name)
		require.Nil(t, c.path.Get(c.path.Set(properties, nil)), name)
		require.Equal(t, object(t, text), properties, "Set copies")
		require.True(t, c.path.Within(c.path[:1]))
		require.False(t, c.path[:1].Within(c.path))
	}
}

func TestUnreviewed(t *testing.T) {
	change := func(before, after string) model.Operation {
		return model.Operation{Address: address, Subject: "Note", Before: before, After: after, Source: after}
	}
	open := func(source, after string, unknown bool) model.Operation {
		return model.Operation{Address: address, Subject: "Note", Before: "a", After: after, Source: source, Open: unknown}
	}
	for name, c := range map[string]struct {
		current  model.Operation
		shown    []model.Operation
		reviewed bool
	}{
		"the same":               {change("a", "b"), []model.Operation{change("a", "b")}, true},
		"nothing shown":          {change("a", "b"), nil, false},
		"another start":          {change("x", "b"), []model.Operation{change("a", "b")}, false},
		"a chain":                {change("a", "c"), []model.Operation{change("a", "b"), change("b", "c")}, true},
		"a chain out of order":   {change("a", "c"), []model.Operation{change("b", "c"), change("a", "b")}, false},
		"a value now known":      {open("ref", "b", false), []model.Operation{open("ref", "?", true)}, true},
		"a value no more known":  {open("ref", "?", true), []model.Operation{open("ref", "b", false)}, false},
		"unknown, of other code": {open("other", "?", true), []model.Operation{open("ref", "?", true)}, false},
	} {
		missing := model.Unreviewed(model.Review{Operations: []model.Operation{c.current}}, []model.Review{{Operations: c.shown}})
		require.Equal(t, c.reviewed, len(missing) == 0, name)
	}
}
