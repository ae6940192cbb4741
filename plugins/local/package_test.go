package local

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
)

func evaluate(t *testing.T, resources string) (*model.Forma, error) {
	evaluator := forma.NewEvaluator(forma.Options{Packages: map[string]fs.FS{"local": Package()}})
	t.Cleanup(func() { assert.NoError(t, evaluator.Close()) })
	source := `amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@local/fs.pkl"

local etc = new fs.Directory { label = "etc"; name = "etc" }

forma {
  new formae.Stack { label = "site" }
  new formae.Target { label = "here"; config = new fs.Config { root = "out" } }
  etc
` + resources + "\n}\n"
	return evaluator.Evaluate(t.Context(), fstest.MapFS{"main.pkl": {Data: []byte(source)}}, []string{"main.pkl"})
}

func TestPackageDeclaresWhatThePluginServes(t *testing.T) {
	declared, err := evaluate(t, `
  new fs.File { label = "motd"; name = "motd"; directory = etc.res.path; content = "hello"; mode = "0640" }
  new fs.EnvFile { label = "env"; name = ".env"; variables { new { key = "A"; value = "1" } } }`)
	require.NoError(t, err)

	byLabel := map[string]*model.Resource{}
	for _, r := range declared.Resources {
		byLabel[r.Address.Label] = r
		assert.Contains(t, kinds, r.Schema.Type)
		assert.Equal(t, &model.Target{Label: "here", Plugin: "Local", Config: object("root", "out")}, r.Target)
		assert.Equal(t, []string{"Path"}, r.Schema.Identifier)
		assert.Equal(t, directorySchema.Type, r.Schema.Parent)
		assert.Equal(t, []model.ListParam{{ParentProperty: "Path", ListParameter: "Directory"}}, r.Schema.ListParams)
		fields := r.Schema.Root()
		assert.True(t, fields.Field("Name").CreateOnly && fields.Field("Directory").CreateOnly && fields.Field("Path").ReadOnly)
	}
	require.Len(t, byLabel, 3)
	etc, motd, env := byLabel["etc"], byLabel["motd"], byLabel["env"]

	assert.Equal(t, object("Name", "etc"), etc.Properties)
	assert.Equal(t, object("Name", "motd", "Content", "hello", "Mode", "0640"), motd.Properties.With("Directory", nil))
	assert.True(t, model.Holds[model.Reference](motd.Properties["Directory"]))
	assert.Equal(t, object("Name", ".env").With("Variables", variables("A", "1")), env.Properties)
	assert.Equal(t, model.EntitySet, env.Schema.Fields["Variables"].Collection)
	assert.Equal(t, []string{"Key"}, env.Schema.Fields["Variables"].IndexFields)
}

func TestPackageAllowsOneSpellingOfAMode(t *testing.T) {
	_, err := evaluate(t, `new fs.File { label = "motd"; name = "motd"; mode = "644" }`)
	require.ErrorContains(t, err, `"644"`)
}
