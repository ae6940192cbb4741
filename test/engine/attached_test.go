package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

func TestAManagedChildOnItsParentIsNeitherDriftNorRemoved(t *testing.T) {
	w := newWorld(t)
	code := func(inline string) engine.Request {
		return w.code(`new formae.Stack { label = "base" } new formae.Stack { label = "app" }
			new mem.Role { label = "it"; stack = "base"; name = "admin"; ` + inline + ` }
			new mem.Role { label = "other"; stack = "base"; name = "other" }
			new mem.Grant { label = "grant"; stack = "app"; owner = "admin"; right = "read" }`)
	}
	w.apply(code(""))
	w.edit("Grants", `[{"Right":"read"}]`)
	w.requireSettled(code(""))

	w.apply(code(`grants { new { right = "list" } }`))
	require.ElementsMatch(t, parse(t, `[{"Right":"list"},{"Right":"read"}]`), w.cloud.Get("admin")["Grants"])

	w.edit("Grants", `[{"Right":"read"},{"Right":"write"}]`)
	w.cloud.Edit("other", model.PathTo("Grants"), parse(t, `[{"Right":"read"}]`))
	result := w.apply(force(code("")))
	require.Equal(t, []string{"changed it Grants revert", "changed other Grants revert"}, drifts(result.Plan))
	require.Equal(t, `[{Right: "read"}]`, w.live("Grants"))
}
