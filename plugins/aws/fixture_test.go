package aws

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func object(t *testing.T, text string) model.Object {
	t.Helper()
	value, err := model.ParseJSON([]byte(text))
	require.NoError(t, err)
	return value.(model.Object)
}

func jsonOf(t *testing.T, value model.Value) string {
	t.Helper()
	text, err := model.PlainJSON(value)
	require.NoError(t, err)
	return string(text)
}
