package aws

import (
	"testing"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resourcetest"
)

func TestConformance(t *testing.T) {
	newCloud(t)
	named := func(before string) func(string) model.Object {
		return func(name string) model.Object { return object(t, before+`"`+name+`"}`) }
	}
	resourcetest.Run(t, resourcetest.Harness{Plugin: hasty(""), Config: inRegion, Cases: []resourcetest.Case{
		{
			Schema: network, AssignsIDs: true, PageSize: pageSize,
			Create: named(`{"Disk":{"Zone":"a","Size":1},"Tags":[{"Key":"a","Value":"1"},{"Key":"b","Value":"2"}],"Seed":"s","Password":`),
			Update: object(t, `{"Disk":{"Zone":"a","Size":2},"Tags":[{"Key":"b","Value":"3"}]}`),
		},
		{Schema: queue, PageSize: pageSize, Create: named(`{"Name":`), Update: object(t, `{"Size":2}`)},
		{Schema: route, PageSize: pageSize, Create: named(`{"Table":"main","To":`), Parent: map[string]string{"Table": "main"}},
	}})
}
