package rules_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
)

func TestGlobsSelectFiles(t *testing.T) {
	all := []string{"a.pkl", "Trueup.pkl", "infra/b.pkl", "infra/old/c.pkl"}
	for _, test := range []struct{ globs, want []string }{
		{nil, []string{"a.pkl", "infra/b.pkl", "infra/old/c.pkl"}},
		{[]string{"*.pkl"}, []string{"a.pkl"}},
		{[]string{"!infra/old/", " ./infra/**/*.pkl"}, []string{"infra/b.pkl"}},
		{[]string{"!infra/**"}, []string{"a.pkl"}},
	} {
		ruled := rules.Rules{Files: test.globs}
		assert.Equal(t, test.want, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !ruled.Selects(name) }), test.globs)
	}
}

func TestALineReachesPastIdleStacksAndFindsTies(t *testing.T) {
	ruled := rules.Rules{Stacks: map[string]rules.Stack{
		"staging": {Follows: []string{"dev"}}, "prod": {Follows: []string{"staging", "network"}},
	}}
	line := ruled.Line(&model.Plan{Stacks: []*model.StackPlan{
		{Name: "dev", Pending: true}, {Name: "prod", Pending: true},
		{Name: "network", Pending: true, Needs: []string{"dns"}}, {Name: "dns", Pending: true, Needs: []string{"prod"}},
	}})
	assert.Equal(t, map[string]rules.Place{"prod": {Behind: []string{"dev"}, Tied: []string{"network"}}}, line)
}

func TestEveryNameOfAStackHasToBeDeclared(t *testing.T) {
	for _, ruled := range []rules.Rules{
		{Stacks: map[string]rules.Stack{"prd": {}}},
		{Stacks: map[string]rules.Stack{"prod": {Follows: []string{"prd"}}}},
		{Freeze: &rules.Freeze{Stacks: []string{"prod", "prd"}}},
	} {
		assert.ErrorContains(t, ruled.CheckStacks([]model.Stack{{Name: "prod"}}), `"prd", which no forma declares`)
	}
}

func TestAnyStackThatLeavesAFreezeIsAThaw(t *testing.T) {
	frozen := func(stacks ...string) rules.Rules {
		return rules.Rules{Freeze: &rules.Freeze{Reason: "Audit", Stacks: stacks}}
	}
	assert.Equal(t, "Audit", frozen().ThawsIn(frozen("a")))
	assert.Equal(t, "Audit", frozen("a", "b").ThawsIn(frozen("a")))
	assert.Empty(t, frozen("a").ThawsIn(frozen("a", "b")))
	assert.Empty(t, frozen("a").ThawsIn(frozen()))
}
