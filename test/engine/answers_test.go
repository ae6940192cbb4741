package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestACloudCannotAnswerWithAnExpression(t *testing.T) {
	w := newWorld(t)
	for _, value := range []model.Value{model.SecretName("KEY"), model.String("\xff")} {
		w.cloud.Respell = func(properties model.Object) model.Object { return properties.With("Note", value) }
		other := newBeside(w)
		outcome := other.try(other.simulate(other.thing(`note = "a"`)))
		require.Contains(t, outcome.Stacks[0].Failures[0].Message, "holds a value that is not JSON")
	}
}
