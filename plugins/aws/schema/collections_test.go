package schema_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
)

const grid = "AWS::Test::Grid"

func TestNestedListsKeepTheirOwnOrder(t *testing.T) {
	project := registry{}.with(t, grid, `"definitions": {"Row": {"type": "array", "items": {"type": "integer"}}}, "properties": {
		"Rows": {"type": "array", "insertionOrder": false, "items": {"$ref": "#/definitions/Row"}},
		"Named": {"type": "object", "patternProperties": {".*": {"type": "array", "items": {"$ref": "#/definitions/Row"}}}},
		"Groups": {"type": "array", "items": {"type": "array", "insertionOrder": false, "items": {"type": "string"}}}}`).generate(t, grid)
	root := evaluate(t, project, "main.pkl", map[string]string{grid: ""})[grid].Schema.Root()
	assert.Equal(t, model.Set, root.Field("Rows").Collection)
	assert.Equal(t, model.Array, root.Field("Rows").Elements().Collection)
	assert.Equal(t, model.Array, root.Field("Named").Field("a").Collection)
	assert.Equal(t, model.Array, root.Field("Named").Field("a").Elements().Collection)
	assert.Equal(t, model.Array, root.Field("Groups").Collection)
	assert.Equal(t, model.Set, root.Field("Groups").Elements().Collection)
}

func TestARequiredCollectionMayBeEmptyButNotLeftOut(t *testing.T) {
	project := registry{}.with(t, grid, `"required": ["Rows", "Named", "Body"], "properties": {
		"Rows": {"type": "array", "items": {"type": "string"}},
		"Named": {"type": "object", "patternProperties": {".*": {"type": "string"}}},
		"Body": {"type": "object"}}`).generate(t, grid)
	declared := evaluate(t, project, "main.pkl", map[string]string{grid: "rows {}\nnamed = new {}\nbody { A = 1 }"})[grid]
	assert.Equal(t, model.List{}, declared.Properties["Rows"])

	whole, err := project.ReadFile("main.pkl")
	require.NoError(t, err)
	evaluator := forma.NewEvaluator(forma.Options{})
	defer func() { require.NoError(t, evaluator.Close()) }()
	for name, line := range map[string]string{"rows": "rows {}", "named": "named = new {}", "body": "body { A = 1 }"} {
		require.NoError(t, project.WriteFile(name+".pkl", bytes.Replace(whole, []byte(line), nil, 1), 0o600))
		_, err := evaluator.Evaluate(t.Context(), project.FS(), []string{name + ".pkl"})
		require.ErrorContains(t, err, "mustBeSet")
		assert.ErrorContains(t, err, name+": ")
	}
}
