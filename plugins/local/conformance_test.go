package local

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/plugins/resourcetest"
)

func TestConformance(t *testing.T) {
	plugin := New(t.TempDir())
	plugin.pageSize = 3
	resourcetest.Run(t, resourcetest.Harness{
		Plugin: plugin,
		Config: object("root", "out/site"),
		Cases: []resourcetest.Case{{
			Schema:   directorySchema,
			Create:   func(name string) model.Object { return object("Name", name) },
			PageSize: plugin.pageSize,
		}, {
			Schema: fileSchema,
			SetUp: func(t *testing.T, client resource.Client) {
				_, err := (&fixture{Client: client, t: t}).create(directorySchema, object("Name", "etc"))
				require.NoError(t, err)
			},
			Create: func(name string) model.Object {
				return object("Name", name, "Directory", "etc", "Content", "één\r\n")
			},
			Update:   object("Content", "two", "Mode", "0755"),
			Parent:   map[string]string{"Directory": "etc"},
			PageSize: plugin.pageSize,
		}, {
			Schema: envSchema,
			Create: func(name string) model.Object {
				return object("Name", name+".env").With("Variables", variables("B", "it's $HOME", "A", "1"))
			},
			Update:   model.Object{"Variables": variables("C", "a\nb", "B", "")},
			PageSize: plugin.pageSize,
		}},
	})
}
