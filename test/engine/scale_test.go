package engine_test

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// These formae are built without Pkl, so that the figures are the engine's own.
var (
	nodeTarget = &model.Target{Label: "north", Plugin: "Mem", Config: model.Object{"region": model.String("north")}}
	nodeSchema = &model.Schema{Type: "Mem::Test::Node", Identifier: []string{"Id"}, Fields: model.Shape{
		"Id":   {ReadOnly: true},
		"Zone": {CreateOnly: true},
		"Tags": {Collection: model.EntitySet, IndexFields: []string{"Key"}},
	}}
)

// nodes declares count resources, spread over some stacks.
func nodes(count, stacks int, properties func(i int, id func(int) model.Value) model.Object) engine.Request {
	address := func(i int) model.Address {
		return model.Address{Stack: fmt.Sprintf("s%03d", i*stacks/count), Type: nodeSchema.Type, Label: strconv.Itoa(i)}
	}
	id := func(i int) model.Value { return model.Reference{Address: address(i), Property: "Id"} }
	declared := &model.Forma{Targets: []*model.Target{nodeTarget}}
	for i := range stacks {
		declared.Stacks = append(declared.Stacks, model.Stack{Name: fmt.Sprintf("s%03d", i)})
	}
	for i := range count {
		declared.Resources = append(declared.Resources,
			&model.Resource{Address: address(i), Schema: nodeSchema, Target: nodeTarget, Properties: properties(i, id)})
	}
	return engine.Request{Source: engine.Evaluated(declared)}
}

// tree has every node but the first stand on its parent, so that a new zone replaces them all.
func tree(count, stacks int, parent func(int) int) func(string) engine.Request {
	return func(zone string) engine.Request {
		return nodes(count, stacks, func(i int, id func(int) model.Value) model.Object {
			if i == 0 {
				return model.Object{"Zone": model.String(zone)}
			}
			return model.Object{"Zone": id(parent(i))}
		})
	}
}

func numbered(count int, element func(int) model.Value) model.List {
	list := make(model.List, count)
	for i := range list {
		list[i] = element(i)
	}
	return list
}

func hub(zone string) engine.Request {
	const spokes = 5000
	return nodes(spokes+1, 1, func(i int, id func(int) model.Value) model.Object {
		if i == spokes {
			return model.Object{"Members": numbered(spokes, id)}
		}
		return model.Object{"Zone": model.String(zone)}
	})
}

func one(properties model.Object) engine.Request {
	return nodes(1, 1, func(int, func(int) model.Value) model.Object { return properties })
}

func largeSet(note string) engine.Request {
	return one(model.Object{"Rules": numbered(10000, func(i int) model.Value {
		return model.Object{"Port": model.Int(int64(i)), "Note": model.String(note)}
	})})
}

func manyTags(value func(int) string) model.List {
	return numbered(10000, func(i int) model.Value {
		return model.Object{"Key": model.String(strconv.Itoa(i)), "Value": model.String(value(i))}
	})
}

func largeEntitySet(value string) engine.Request {
	return one(model.Object{"Tags": manyTags(func(int) string { return value })})
}

// BenchmarkChange simulates and applies a change from "a" to "b" that reaches all of a large forma.
func BenchmarkChange(b *testing.B) {
	previous := func(i int) int { return i - 1 }
	for _, c := range []struct {
		name string
		code func(string) engine.Request
		// meddle runs before the change.
		meddle func(*memcloud.Cloud, func(engine.Request) bool)
	}{
		{name: "chain of 1000", code: tree(1000, 1, previous)},
		{name: "5000 children", code: tree(5001, 1, func(int) int { return 0 })},
		{name: "5000 references", code: hub},
		{name: "100 stacks", code: tree(1000, 100, previous)},
		{name: "set of 10000", code: largeSet},
		{name: "entity set of 10000", code: largeEntitySet},
		{name: "entity set patched", code: func(value string) engine.Request { return patch(largeEntitySet(value)) }},
		{
			name: "entity set half absorbed", code: func(value string) engine.Request { return force(largeEntitySet(value)) },
			meddle: func(cloud *memcloud.Cloud, _ func(engine.Request) bool) {
				cloud.Edit("id-1", model.PathTo("Tags"), manyTags(func(i int) string { return []string{"b", "c"}[i%2] }))
			},
		},
		{
			name: "entity set recovered", code: largeEntitySet,
			meddle: func(cloud *memcloud.Cloud, apply func(engine.Request) bool) {
				cloud.After = failing("update", errLost)
				apply(largeEntitySet("b"))
				cloud.After = nil
			},
		},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				cloud := memcloud.New()
				apply := applierOn(b, cloud)
				require.True(b, apply(c.code("a")))
				if c.meddle != nil {
					c.meddle(cloud, apply)
				}
				b.StartTimer()
				require.True(b, apply(c.code("b")))
			}
		})
	}
}

// applierOn returns a function that applies a request to a state of its own, and reports whether that succeeded.
func applierOn(b *testing.B, cloud *memcloud.Cloud) func(engine.Request) bool {
	b.Helper()
	store, err := state.Open(b.Context(), "mem://"+rand.Text(), state.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, store.Close()) })
	e := engine.New(engine.Config{Store: store, Plugins: resource.NewRegistry(cloud)})
	return func(request engine.Request) bool {
		simulation, err := e.Simulate(b.Context(), request)
		require.NoError(b, err)
		require.True(b, simulation.Pending() && !simulation.Blocked())
		outcome, err := e.Apply(b.Context(), simulation, everything(simulation))
		require.NoError(b, err)
		return outcome.Succeeded()
	}
}
