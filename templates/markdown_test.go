package templates

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABracketClosesWhereItOpened(t *testing.T) {
	require.Equal(t, "Use `formae.secret(\"NAME\")`.", prose(`Use formae.secret("NAME").`))
	require.Equal(t, "Call it (`f(x)`)", prose("Call it (f(x))"))
}
