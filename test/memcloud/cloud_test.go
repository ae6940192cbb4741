package memcloud_test

import (
	"testing"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resourcetest"
	"github.com/trueup-iac/trueup/test/memcloud"
)

func TestConformance(t *testing.T) {
	resourcetest.Run(t, resourcetest.Harness{
		Plugin: memcloud.New(),
		Config: model.Object{"region": model.String("north")},
		Cases: []resourcetest.Case{{
			Schema: &model.Schema{Type: "Mem::Test::Role", Identifier: []string{"Name"}, Fields: model.Shape{"Name": {CreateOnly: true}}},
			Create: func(name string) model.Object {
				return model.Object{"Name": model.String(name), "Note": model.String("a")}
			},
			Update: model.Object{"Note": model.String("b")},
		}},
	})
}
