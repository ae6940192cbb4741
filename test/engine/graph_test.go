package engine_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/memcloud"
)

func TestAReplacementSpreadsThroughCreateOnlyReferences(t *testing.T) {
	w := newWorld(t)
	code := func(zone string) engine.Request {
		return w.code(`local a = new mem.Thing { label = "a"; zone = "` + zone + `" }
			local b = new mem.Thing { label = "b"; zone = a.res.id; holds { a.res.id } }
			a; b; new mem.Thing { label = "c"; zone = "in-\(b.res.id)"; holds { b.res.id } }`)
	}
	w.apply(code("x"))
	result := w.apply(code("y"))
	require.Equal(t, []string{"delete id-3", "delete id-2", "delete id-1", "create id-4", "create id-5", "create id-6"}, result.calls)
	a, b, c := result.Changes()[0], result.Changes()[1], result.Changes()[2]
	require.Equal(t, []model.Address{b.Address}, a.Takes)
	require.Equal(t, model.Cause{Reason: model.DependencyReplaced, Paths: []model.Path{model.PathTo("Zone")}, Via: b.Address}, c.Cause)
	require.Equal(t, "in-id-5", w.cloud.Get("id-6").Text("Zone"))
}

func TestAChildGoesWithItsParentEvenIfTheNameStays(t *testing.T) {
	t.Parallel()
	for name, owner := range map[string]string{"by reference": `role.res.ref("Name")`, "by a literal": `"admin"`} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			code := func(label, path string) engine.Request {
				return w.code(`local role = new mem.Role { label = "` + label + `"; name = "admin"; path = "` + path + `" }
					new mem.Grant { label = "grant"; owner = ` + owner + ` } role`)
			}
			require.Equal(t, []string{"create admin", "create id-1"}, w.apply(code("role", "/a")).calls)
			require.Equal(t, []string{"delete id-1", "delete admin", "create admin", "create id-2"}, w.apply(code("role", "/b")).calls)
			require.Equal(t, []string{"delete id-2", "delete admin", "create admin", "create id-3"}, w.apply(code("relabelled", "/b")).calls)
			require.Contains(t, w.refusal(w.code(`new mem.Grant { label = "grant"; owner = "admin" }`)), "still lives in it")
			require.Equal(t, []string{"delete id-3", "delete admin"}, w.apply(w.code("")).calls)
		})
	}
}

func TestTwoResourcesCanSwapNames(t *testing.T) {
	w := newWorld(t)
	code := func(a, b string) engine.Request {
		return w.code(fmt.Sprintf(`new mem.Role { label = "a"; name = %q } new mem.Role { label = "b"; name = %q }`, a, b))
	}
	w.apply(code("x", "y"))
	w.apply(code("y", "x"))
	require.Equal(t, "y", w.id("a"))
	require.Contains(t, w.refusal(code("y", "y")), `would both be "y"`)
}

func TestAReferenceTakesTheTypeOfItsProperty(t *testing.T) {
	w := newWorld(t)
	w.apply(w.code(`local a = new mem.Thing { label = "a"; note = "5432"; count = 7 }
		a; new mem.Thing { label = "it"; count = a.res.ref("Note"); note = a.res.ref("Count") }`))
	require.Equal(t, "5432", w.live("Count"))
	require.Equal(t, `"7"`, w.live("Note"))
}

func TestAReferenceInsideRenderedJSONStaysAString(t *testing.T) {
	w := newWorld(t)
	w.apply(w.code(`local a = new mem.Thing { label = "a"; note = #"x", "Admin": "yes"# }
		a; new mem.Thing { label = "it"; note = new JsonRenderer {}.renderValue(new Dynamic { Name = a.res.ref("Note") }) }`))
	require.Equal(t, model.Object{"Name": model.String(`x", "Admin": "yes`)}, parse(t, w.cloud.Get(w.id("it")).Text("Note")))
}

func TestAVolatileOutputFollowsAnUpdate(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = func(properties model.Object) model.Object {
		return properties.With("Version", model.String("of "+properties.Text("Engine")))
	}
	code := func(engine string) string {
		return `local a = new mem.Thing { label = "a"; engine = "` + engine + `" }
			a; new mem.Thing { label = "it"; note = a.res.version }`
	}
	w.apply(w.code(code("1")))
	result := w.apply(w.code(code("2")))
	require.Equal(t, []string{`Engine: "1" -> "2"`, `Note: "of 1" -> (known after apply)`}, edits(result.Plan))
	require.True(t, result.Changes()[0].Properties[0].MayReplace)
	require.Equal(t, `"of 2"`, w.live("Note"))
}

func TestBadReferencesAreRefusedWithTheirPlace(t *testing.T) {
	w := newWorld(t)
	require.Contains(t, w.refusal(w.code(`local a: mem.Thing = new { label = "a"; note = b.res.id }
		local b: mem.Thing = new { label = "b"; note = a.res.id }
		a; b`)), "main.pkl:5: app/Mem::Test::Thing/a: its references form a cycle: app/Mem::Test::Thing/a → app/Mem::Test::Thing/b → app/Mem::Test::Thing/a")
	require.Contains(t, w.refusal(w.thing(`note = new mem.Thing { label = "x"; stack = "app" }.res.id`)), "app/Mem::Test::Thing/x, which is not declared")
	require.Contains(t, w.refusal(w.thing(`note = new mem.Thing { label = "x"; stack = "net" }.res.id`)), "not recorded in state")

	w.apply(w.code(`new mem.Thing { label = "a" }`))
	require.Contains(t, w.refusal(w.code(`local a = new mem.Thing { label = "a" }
		a; new mem.Thing { label = "b"; note = a.res.ref("Typo") }`)), "refers to Typo of app/Mem::Test::Thing/a, which has no such value")
}

func TestAFailureStopsOnlyItsDependents(t *testing.T) {
	w := newWorld(t)
	request := w.code(`local bad = new mem.Thing { label = "bad"; note = "bad" }
		bad; new mem.Thing { label = "after"; note = bad.res.id } new mem.Thing { label = "beside" }`)
	w.cloud.Before = func(call memcloud.Call) error {
		if call.Sent.Text("Note") == "bad" {
			return resource.Errorf(resource.Invalid, "no such size")
		}
		return nil
	}
	stack := w.try(w.simulate(request)).Stacks[0]
	require.Equal(t, model.Failed, stack.Result)
	require.Equal(t, model.Counts{Create: 1}, stack.Done)
	require.Equal(t, "no such size", stack.Failures[0].Message)
	require.Equal(t, "after", stack.Skipped[0].Label)

	w.cloud.Before = nil
	require.Equal(t, model.Failed, w.simulate(request).Stacks[0].Unfinished.Result)
	require.Equal(t, []string{"create after", "create bad"}, actions(w.apply(request).Plan))
}

func TestIndependentChangesRunAtOnce(t *testing.T) {
	w := newWorld(t)
	const count = 5
	var arrived sync.WaitGroup
	arrived.Add(count)
	w.cloud.Before = func(call memcloud.Call) error {
		if call.Verb == "create" {
			arrived.Done()
			arrived.Wait()
		}
		return nil
	}
	require.Len(t, w.apply(w.code(fmt.Sprintf(`for (n in IntSeq(1, %d)) { new mem.Thing { label = "t\(n)" } }`, count))).calls, count)
}

func TestATransientFailureIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	refusals := 2
	w.cloud.Before = func(memcloud.Call) error {
		if refusals--; refusals >= 0 {
			return resource.Errorf(resource.Transient, "slow down")
		}
		return nil
	}
	require.Equal(t, []string{"create id-1"}, w.apply(w.thing("")).calls)
}

func TestAnUpdateIsNeverTurnedIntoAReplacement(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`engine = "1"`))
	w.cloud.Before = failing("update", resource.Errorf(resource.NeedsReplacement, "this engine cannot be upgraded"))
	require.Contains(t, w.try(w.simulate(w.thing(`engine = "2"`))).Stacks[0].Failures[0].Message, "never turned into a replacement")
	require.Equal(t, []string{"id-1"}, w.cloud.IDs())
}

func TestAnOutputThatAnUpdateBringsAboutCanBeReferredTo(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = func(properties model.Object) model.Object {
		if properties.Text("Engine") == "web" {
			return properties.With("Url", model.String("https://site"))
		}
		return properties
	}
	w.apply(w.code(`new mem.Thing { label = "site" }`))
	w.apply(w.code(`local site = new mem.Thing { label = "site"; engine = "web" }
		site; new mem.Thing { label = "it"; note = site.res.url }`))
	require.Equal(t, `"https://site"`, w.live("Note"))
}
