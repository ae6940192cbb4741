package model_test

import (
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// Every resource carries Who, which tells the oracle what it stands for whatever its address or id.
var (
	target = &model.Target{Label: "north", Plugin: "Mem", Config: model.Object{"region": model.String("north")}}
	node   = &model.Schema{Type: "Mem::Test::Node", Identifier: []string{"Id"}, Fields: model.Shape{
		"Id": {ReadOnly: true}, "Who": {CreateOnly: true}, "Zone": {CreateOnly: true}, "Password": {WriteOnly: true, Secret: true},
	}}
	role = &model.Schema{Type: "Mem::Test::Role", Identifier: []string{"Name"}, Fields: model.Shape{
		"Name": {CreateOnly: true}, "Who": {CreateOnly: true}, "Zone": {CreateOnly: true},
	}}
	grant = &model.Schema{
		Type: "Mem::Test::Grant", Identifier: []string{"Id"},
		Parent: role.Type, ListParams: []model.ListParam{{ParentProperty: "Name", ListParameter: "Owner"}},
		Fields: model.Shape{"Id": {ReadOnly: true}, "Who": {CreateOnly: true}, "Zone": {CreateOnly: true}, "Owner": {CreateOnly: true}},
	}
	generator = &model.Schema{Type: model.PasswordType, Fields: model.Shape{"Value": {ReadOnly: true, Secret: true, Volatile: true}}}
)

// pointer is a reference to a property of the item with a Who.
type pointer struct{ who, property string }

// item is one declaration.
type item struct {
	who     string
	schema  *model.Schema
	address model.Address
	alias   model.Address
	// values hold a model.Value or, in pointers, a reference. A pointer wins.
	values   model.Object
	pointers map[string]pointer

	createFirst, protect bool
	// precious items may be protected, so the default branch never replaces them or drops them for good.
	precious bool
}

// commit is one version of the code. A higher number descends from a lower.
type commit struct {
	number int
	stacks []string
	// items refer only to those before them.
	items []item
}

func (c commit) origin() model.Origin { return model.Origin{Commit: fmt.Sprintf("%04d", c.number)} }

func (c commit) index(who string) int {
	return slices.IndexFunc(c.items, func(it item) bool { return it.who == who })
}

// whoIs returns the Who of the item at an address, or nothing.
func (c commit) whoIs(address model.Address) string {
	for _, it := range c.items {
		if it.address == address {
			return it.who
		}
	}
	return ""
}

func (c commit) source() engine.Source {
	forma := &model.Forma{Targets: []*model.Target{target}}
	for _, name := range c.stacks {
		forma.Stacks = append(forma.Stacks, model.Stack{Name: name})
	}
	for _, it := range c.items {
		declared := &model.Resource{
			Address: it.address, Alias: it.alias, Schema: it.schema, Target: target, Properties: it.values,
			Options: model.Options{Protect: it.protect, CreateBeforeDestroy: it.createFirst},
		}
		if it.schema == generator {
			declared.Target = nil
		}
		for name, to := range it.pointers {
			declared.Properties = declared.Properties.With(name, model.Reference{Address: c.items[c.index(to.who)].address, Property: to.property})
		}
		forma.Resources = append(forma.Resources, declared)
	}
	return engine.Evaluated(forma)
}
