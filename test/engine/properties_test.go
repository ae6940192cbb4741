package engine_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// TestMain seeds the property tests. -rapid.seed and -rapid.checks on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// The alphabets are tiny, so that random values keep running into each other.
var (
	words = rapid.Map(rapid.SampledFrom([]string{"a", "b", "c"}), func(s string) model.Value { return model.String(s) })
	ports = rapid.Map(rapid.Int64Range(1, 2), func(n int64) model.Value { return model.Int(n) })
)

type fields = map[string]*rapid.Generator[model.Value]

func listOf(elements *rapid.Generator[model.Value]) *rapid.Generator[model.Value] {
	return rapid.Map(rapid.SliceOfN(elements, 0, 3), func(list []model.Value) model.Value { return append(model.List{}, list...) })
}

func objectOf(required, optional fields) *rapid.Generator[model.Value] {
	return rapid.Custom(func(t *rapid.T) model.Value {
		object := model.Object{}
		for _, group := range []fields{required, optional} {
			for _, name := range sortedNames(group) {
				if required[name] != nil || rapid.Bool().Draw(t, "has "+name) {
					object[name] = group[name].Draw(t, name)
				}
			}
		}
		return object
	})
}

func sortedNames(group fields) []string { return slices.Sorted(maps.Keys(group)) }

var (
	tagLists = rapid.Map(
		rapid.SliceOfNDistinct(objectOf(fields{"Key": words, "Value": words}, nil), 0, 3, func(tag model.Value) string { return tag.(model.Object).Text("Key") }),
		func(list []model.Value) model.Value { return append(model.List{}, list...) })
	mutable = fields{
		"Note": words, "Count": ports, "SecurityGroups": listOf(words), "ProcessingSteps": listOf(words), "Tags": tagLists,
		"Labels": objectOf(nil, fields{"x": words, "y": words}),
		"Rules":  listOf(objectOf(fields{"Port": ports}, fields{"Note": words, "Ranges": listOf(words), "Hops": listOf(words), "Tags": tagLists})),
	}
	things = objectOf(nil, mutable)
)

// history is a run of random changes against one cloud and one state.
type history struct {
	*rapid.T
	cloud    *memcloud.Cloud
	engine   *engine.Engine
	template *model.Resource
}

var histories atomic.Int64

// checkHistories takes the Thing's schema from real Pkl once, and builds each declaration as data from there on.
func checkHistories(t *testing.T, property func(h *history)) {
	t.Helper()
	declared, err := newWorld(t).thing("").Source(t.Context())
	require.NoError(t, err)
	rapid.Check(t, func(rt *rapid.T) {
		store, err := state.Open(rt.Context(), fmt.Sprintf("mem://history-%d", histories.Add(1)), state.Options{})
		require.NoError(rt, err)
		defer func() { require.NoError(rt, store.Close()) }()
		cloud := memcloud.New()
		property(&history{rt, cloud, engine.New(engine.Config{Store: store, Plugins: resource.NewRegistry(cloud)}), declared.Resources[0]})
	})
}

func (h *history) request(resources map[string]model.Object) engine.Request {
	declared := &model.Forma{Stacks: []model.Stack{{Name: "app"}}}
	for label, properties := range resources {
		thing := *h.template
		thing.Address.Label, thing.Properties = label, properties
		declared.Resources = append(declared.Resources, &thing)
	}
	return engine.Request{Source: engine.Evaluated(declared)}
}

// apply applies a request, and requires that doing so again has nothing to do.
func (h *history) apply(request engine.Request) {
	simulation, err := h.engine.Simulate(h.Context(), request)
	require.NoError(h, err)
	outcome, err := h.engine.Apply(h.Context(), simulation, everything(simulation))
	require.NoError(h, err)
	for _, stack := range outcome.Stacks {
		require.Empty(h, stack.Failures)
	}
	request.Force = false
	again, err := h.engine.Simulate(h.Context(), request)
	require.NoError(h, err)
	require.Empty(h, edits(again.Plan))
	require.Empty(h, drifts(again.Plan))
	require.False(h, again.Pending())
}

func (h *history) editByHand() {
	for _, id := range h.cloud.IDs() {
		if name := rapid.SampledFrom(append([]string{"", ""}, sortedNames(mutable)...)).Draw(h.T, "edited"); name != "" {
			h.cloud.Edit(id, model.PathTo(name), mutable[name].Draw(h.T, "by hand"))
		}
	}
}

// spelled writes a value so that equal texts mean equal values. It is this test's own, so that it can judge the engine's.
func spelled(name string, value model.Value) string {
	var parts []string
	switch v := value.(type) {
	case model.Object:
		for _, field := range v.Names() {
			parts = append(parts, field+":"+spelled(field, v[field]))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case model.List:
		for _, element := range v {
			parts = append(parts, spelled("", element))
		}
		if name != "ProcessingSteps" && name != "Hops" {
			slices.Sort(parts)
			parts = slices.Compact(parts)
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return model.Display(value)
}

func TestReconcileConverges(t *testing.T) {
	checkHistories(t, func(h *history) {
		labels := []string{"a", "b", "c", "d"}
		for range 4 {
			resources := map[string]model.Object{}
			// A resource refers only to those before it, in an order that changes from one commit to the next.
			var earlier []string
			for _, label := range rapid.Permutation(labels).Draw(h.T, "order")[:rapid.IntRange(0, len(labels)).Draw(h.T, "declared")] {
				properties := things.Draw(h.T, label).(model.Object)
				for _, through := range []string{"Zone", "Engine"} {
					if len(earlier) > 0 && rapid.Bool().Draw(h.T, "refers") {
						address := model.Address{Stack: "app", Type: h.template.Address.Type, Label: rapid.SampledFrom(earlier).Draw(h.T, "to")}
						properties[through] = model.Reference{Address: address, Property: "Id"}
					}
				}
				resources[label], earlier = properties, append(earlier, label)
			}
			h.apply(force(h.request(resources)))

			records, err := h.engine.Inventory(h.Context(), nil)
			require.NoError(h, err)
			require.Len(h, h.cloud.IDs(), len(resources))
			ids := map[model.Address]string{}
			for _, record := range records {
				ids[record.Address] = record.NativeID
			}
			for address, id := range ids {
				want := model.Rewrite(resources[address.Label], func(to model.Reference) model.Value { return model.String(ids[to.Address]) })
				require.Equal(h, spelled("", want), spelled("", h.cloud.Get(id).With("Id", nil)))
			}
			h.editByHand()
		}
	})
}

func TestPatchIsIdempotentAndRemovesNothing(t *testing.T) {
	checkHistories(t, func(h *history) {
		original := map[string]model.Object{"it": things.Draw(h.T, "first").(model.Object)}
		h.apply(h.request(original))
		for range 3 {
			h.editByHand()
			before, patched := h.cloud.Get("id-1"), things.Draw(h.T, "patch").(model.Object)
			h.apply(patch(h.request(map[string]model.Object{"it": patched})))
			after := h.cloud.Get("id-1")
			requireHolds(h, "", after, patched, nil)
			requireHolds(h, "", after, before, patched)
		}
		h.apply(force(h.request(original)))
		require.Equal(h, spelled("", original["it"]), spelled("", h.cloud.Get("id-1").With("Id", nil)))
	})
}

// requireHolds requires that all of part is in whole, apart from the scalars that overwritten names.
func requireHolds(h *history, name string, whole, part, overwritten model.Value) {
	require.True(h, holds(name, whole, part, overwritten), "%s\nlacks some of\n%s", model.Display(whole), model.Display(part))
}

func holds(name string, whole, part, overwritten model.Value) bool {
	switch v := part.(type) {
	case model.Object:
		object, isObject := whole.(model.Object)
		newer, _ := overwritten.(model.Object)
		return isObject && !slices.ContainsFunc(v.Names(), func(field string) bool { return !holds(field, object[field], v[field], newer[field]) })
	case model.List:
		list, isList := whole.(model.List)
		return isList && !slices.ContainsFunc(v, func(element model.Value) bool {
			var newer model.Value
			if name == "Tags" {
				tag, _ := model.Path{{Key: element.(model.Object).With("Value", nil)}}.Get(overwritten).(model.Object)
				newer = tag.With("Key", nil)
			}
			return !slices.ContainsFunc(list, func(candidate model.Value) bool { return holds("", candidate, element, newer) })
		})
	}
	return overwritten != nil || whole == part
}
