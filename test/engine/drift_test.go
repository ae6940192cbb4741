package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/memcloud"
)

func TestDriftIsFoundPerPropertyAndEntry(t *testing.T) {
	w := newWorld(t)
	request := w.thing(`note = "a"; ` + tags("A=1 B=2"))
	w.apply(request)
	w.edit("Note", `"b"`)
	w.edit("Tags", `[{"Key":"A","Value":"9"},{"Key":"C","Value":"3"}]`)
	w.edit("Labels", `{"x":"1","y":"2"}`)
	w.edit("Version", `"read-only values never drift"`)

	simulation := w.simulate(request)
	require.Equal(t, []string{
		"changed it Labels.x", "changed it Labels.y", "changed it Note",
		"changed it Tags[Key=A].Value", "changed it Tags[Key=B]", "changed it Tags[Key=C]",
	}, drifts(simulation.Plan))
	require.Empty(t, everything(simulation).Stacks)
	_, err := w.engine.Apply(t.Context(), simulation, engine.ApplyOptions{Stacks: []string{"app"}})
	require.ErrorContains(t, err, "cannot be applied")

	w.apply(force(request))
	require.Equal(t, `"a"`, w.live("Note"))
	require.Equal(t, "(not set)", w.live("Labels"))
	require.ElementsMatch(t, parse(t, `[{"Key":"A","Value":"1"},{"Key":"B","Value":"2"}]`), w.cloud.Get(w.id("it"))["Tags"])
}

func TestADriftIDLapsesWhenTheValueMovesAgain(t *testing.T) {
	w := newWorld(t)
	request := w.thing(listing("securityGroups", "a b"))
	w.apply(request)
	id := func() string { return w.simulate(request).Drift()[0].ID }
	w.edit("SecurityGroups", `["a","b","c"]`)
	first := id()
	require.Equal(t, first, id(), "another order is the same drift")
	w.edit("SecurityGroups", `["a","b","d"]`)
	require.NotEqual(t, first, id())
}

func TestCodeThatMatchesTheCloudAbsorbs(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"; ` + tags("A=1 B=2")))
	w.edit("Note", `"b"`)
	w.edit("Tags", `[{"Key":"A","Value":"1"},{"Key":"C","Value":"3"}]`)
	result := w.apply(w.thing(`note = "b"; ` + tags("A=1 C=3")))
	require.Equal(t, []string{"changed it Note absorb", "changed it Tags[Key=B] absorb", "changed it Tags[Key=C] absorb"}, drifts(result.Plan))
	require.Empty(t, result.calls)
}

func TestAFieldAddedByHandInsideAnElementIsNotAdoptedSilently(t *testing.T) {
	w := newWorld(t)
	request := w.thing(`rules { new { port = 1 } }`)
	w.apply(request)
	w.edit("Rules", `[{"Port":1,"Ranges":["0.0.0.0/0"]}]`)
	require.Equal(t, []string{"changed it Rules"}, drifts(w.simulate(request).Plan))
	w.apply(force(request))
	require.Equal(t, "[{Port: 1}]", w.live("Rules"))
}

func TestAResourceDeletedByHand(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(""))
	w.cloud.Remove(w.id("it"))
	require.Equal(t, []string{"deleted it"}, drifts(w.simulate(w.thing("")).Plan))
	require.Equal(t, []string{"create id-2"}, w.apply(force(w.thing(""))).calls)

	w.cloud.Remove(w.id("it"))
	result := w.apply(w.code(""))
	require.Equal(t, []string{"deleted it absorb"}, drifts(result.Plan))
	require.Empty(t, result.calls)
}

func TestAFailedReadIsAnErrorNeverADeletion(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(""))
	w.cloud.Before = failing("read", errors.New("connection reset"))
	_, err := w.engine.Simulate(t.Context(), force(w.thing("")))
	require.EqualError(t, err, "reading app/Mem::Test::Thing/it: connection reset")
}

func TestAPatchShowsAsDriftUntilItIsAbsorbedOrReverted(t *testing.T) {
	w := newWorld(t)
	code := w.thing(`note = "a"; code = "v1"`)
	patched := w.code(`new mem.Thing { label = "it"; note = "b"; code = "v2" } new mem.Role { label = "extra"; name = "extra" }`)
	w.apply(code)
	w.apply(patch(patched))
	w.edit("Count", "3")

	simulation := w.simulate(code)
	require.Equal(t, []string{"created extra", "changed it Code", "changed it Count", "changed it Note"}, drifts(simulation.Plan))
	for _, drift := range simulation.Drift() {
		require.Equal(t, drift.Path.String() != "Count", drift.Patched, drift.Path.String())
	}
	w.apply(force(code))
	require.Equal(t, []string{"id-1"}, w.cloud.IDs())
	require.Equal(t, `"v1"`, w.live("Code"))

	w.apply(patch(patched))
	result := w.apply(patched)
	require.Equal(t, []string{"created extra absorb", "changed it Code absorb", "changed it Note absorb"}, drifts(result.Plan))
	require.Empty(t, result.calls)
}

func TestCodeThatDisagreesWithWhatAPatchMadeNeedsADecision(t *testing.T) {
	for decision, want := range map[model.Decision]string{model.Revert: `"a"`, model.Absorb: `"b"`} {
		t.Run(string(decision), func(t *testing.T) {
			w := newWorld(t)
			w.apply(patch(w.thing(`note = "b"; holds { "x" }`)))
			code := w.thing(`note = "a"; holds { "x"; "y" }; count = 2`)
			simulation := w.simulate(code)
			require.True(t, simulation.Blocked())
			require.Equal(t, []string{"changed it Note", "created it absorb"}, slices.Sorted(slices.Values(drifts(simulation.Plan))))

			decided := w.decide(code, choices{"Note": decision})
			if decision == model.Absorb {
				require.Equal(t, model.String("b"), w.carryOut(decided).Absorptions()[0].After["Note"])
				w.apply(w.thing(`note = "b"; holds { "x"; "y" }; count = 2`))
			} else {
				w.apply(decided)
			}
			require.Equal(t, []string{"id-1"}, w.cloud.IDs())
			require.Equal(t, want, w.live("Note"))
			require.Equal(t, "2", w.live("Count"))
		})
	}
}

func TestAValueThatTheCloudRespellsSettles(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = func(properties model.Object) model.Object {
		return properties.With("Note", model.String(strings.ToLower(properties.Text("Note"))))
	}
	outcome := w.try(w.simulate(w.thing(`note = "LOUD"`)))
	require.Contains(t, outcome.Warnings[0].Message, "holds Note differently")
	w.requireSettled(w.thing(`note = "LOUD"`))
	w.apply(patch(w.thing(`note = "LOUDER"`)))
	require.Empty(t, w.apply(w.thing(`note = "LOUDER"`)).calls)
}

func TestAHandEditAfterTheSimulationIsNeverOverwritten(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"; count = 1`))
	next := w.thing(`note = "b"; count = 1`)

	simulation := w.simulate(next)
	w.edit("Note", `"by hand"`)
	require.Contains(t, w.try(simulation).Stacks[0].Failures[0].Message, "somebody changed Note after the simulation")
	require.Equal(t, `"by hand"`, w.live("Note"))

	w.edit("Note", `"a"`)
	simulation = w.simulate(next)
	w.edit("Count", "2")
	w.edit("Engine", `"new"`)
	require.True(t, w.try(simulation).Succeeded())
	require.Equal(t, `"b"`, w.live("Note"))
	require.Equal(t, []string{"changed it Count", "changed it Engine"}, drifts(w.simulate(next).Plan))
}

func TestAHandEditDuringAnUpdateStaysDrift(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"; count = 1`))
	w.cloud.Respell = func(properties model.Object) model.Object {
		return properties.With("Count", model.Int(5)).With("Engine", model.String("a default that came with the note"))
	}
	require.True(t, w.try(w.simulate(w.thing(`note = "b"; count = 1`))).Succeeded())
	require.Equal(t, []string{"changed it Count"}, drifts(w.simulate(w.thing(`note = "b"; count = 1`)).Plan))
}

func TestAbsentNullAndEmptyStayDistinct(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(""))
	require.Equal(t, []string{"SecurityGroups: (not set) -> []"}, edits(w.apply(w.thing("securityGroups {}")).Plan))
	require.Equal(t, []string{"Note: (not set) -> null", "SecurityGroups: [] -> (not set)"}, edits(w.apply(w.thing("note = formae.explicitNull")).Plan))
	require.Equal(t, []string{`Note: null -> ""`}, edits(w.apply(w.thing(`note = ""`)).Plan))
}

func TestASimulationOnlyReads(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"`))
	w.edit("Note", `"b"`)
	w.cloud.TakeCalls()
	before := w.storedBytes()
	w.simulate(force(w.thing(`zone = "z"`)))
	require.Equal(t, []memcloud.Call{{Verb: "read", Region: "north", ID: "id-1"}}, w.cloud.TakeCalls())
	require.Equal(t, before, w.storedBytes())
}
