package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// errLost has no code, so it leaves the intent open exactly as a kill would.
var errLost = errors.New("the answer was lost")

// interrupt applies a request while the calls with a verb lose their answer, before or after doing their work.
func (w *world) interrupt(request engine.Request, verb string, done bool) {
	w.t.Helper()
	simulation := w.simulate(request)
	if done {
		w.cloud.After = failing(verb, errLost)
	} else {
		w.cloud.Before = failing(verb, errLost)
	}
	require.False(w.t, w.try(simulation).Succeeded())
	w.cloud.Before, w.cloud.After = nil, nil
}

func TestALostCallIsSettledByTheNextApply(t *testing.T) {
	t.Parallel()
	const before = `note = "a"; zone = "a"; code = "v1"`
	for _, c := range []struct{ name, verb, after string }{
		{"update", "update", `note = "b"; zone = "a"; code = "v1"`},
		{"write-only update", "update", `note = "a"; zone = "a"; code = "v2"`},
		{"removal", "update", `zone = "a"; code = "v1"`},
		{"delete of a replacement", "delete", `note = "a"; zone = "b"; code = "v1"`},
		{"create of a replacement", "create", `note = "a"; zone = "b"; code = "v1"`},
		{"create-first create", "create", `note = "a"; zone = "b"; code = "v1"; createBeforeDestroy = true`},
		{"create-first delete", "delete", `note = "a"; zone = "b"; code = "v1"; createBeforeDestroy = true`},
	} {
		for name, done := range map[string]bool{" that happened": true, " that did not": false} {
			for then, code := range map[string]string{"": c.after, ", and the commit is undone": before} {
				t.Run(c.name+name+then, func(t *testing.T) {
					w := newWorld(t)
					w.apply(w.thing(before))
					w.interrupt(w.thing(c.after), c.verb, done)
					w.applyUntilFresh(w.thing(code))

					reference := newWorldOn(t, memcloud.New())
					reference.apply(reference.thing(code))
					require.Len(t, w.cloud.IDs(), 1)
					require.Equal(t, reference.cloud.Get("id-1").With("Id", nil), w.cloud.Get(w.id("it")).With("Id", nil))
				})
			}
		}
	}
}

// applyUntilFresh applies as a person would who is asked again after a recovery changed the plan.
func (w *world) applyUntilFresh(request engine.Request) {
	w.t.Helper()
	simulation := w.simulate(request)
	require.Empty(w.t, drifts(simulation.Plan), "our own write is not drift")
	if _, err := w.engine.Apply(w.t.Context(), simulation, everything(simulation)); !errors.Is(err, engine.ErrStale) {
		require.NoError(w.t, err)
		w.requireSettled(request)
		return
	}
	w.apply(request)
}

func TestALostCreateIsNeitherRepeatedNorOrphaned(t *testing.T) {
	w := newWorld(t)
	request := w.code(`local a = new mem.Thing { label = "a" }
		a; new mem.Thing { label = "it"; note = a.res.id }`)
	w.interrupt(request, "create", true)
	require.Contains(t, warnings(w.simulate(request).Plan), "An interrupted create is settled")
	require.Equal(t, []string{"create id-2"}, w.apply(request).calls, "what is left needs no second approval")

	w.interrupt(w.code(`new mem.Role { label = "r"; name = "r" }`), "create", true)
	w.applyUntilFresh(w.code(""))
	require.Empty(t, w.cloud.IDs())
}

func TestAHandEditAfterALostUpdateIsStillDrift(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"; count = 1`))
	w.interrupt(w.thing(`note = "b"; count = 2`), "update", true)
	w.edit("Note", `"by hand"`)
	require.Equal(t, []string{"changed it Note"}, drifts(w.simulate(w.thing(`note = "b"; count = 2`)).Plan))
	w.apply(force(w.thing(`note = "a"; count = 1`)))
	require.Equal(t, "1", w.live("Count"))
}

func TestACreateThatCannotBeProvenIsNeverRepeatedUnasked(t *testing.T) {
	t.Parallel()
	for name, resolve := range map[string]func(w *world){
		"adopt": func(w *world) { require.Empty(w.t, w.apply(w.thing(`adopt = "id-1"`)).calls) },
		"retry": func(w *world) { require.Equal(w.t, []string{"create id-2"}, w.apply(force(w.thing(""))).calls) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.interrupt(w.thing(""), "create", true)
			w.cloud.Before = failing("resume", resource.Errorf(resource.OutcomeUnknown, "no token"))
			simulation := w.simulate(w.thing(""))
			_, err := w.engine.Apply(t.Context(), simulation, everything(simulation))
			require.ErrorContains(t, err, "cannot tell whether it made the resource")
			require.Len(t, w.cloud.IDs(), 1)
			resolve(w)
		})
	}
}

func TestAStopStartsNothingNewAndRecordsWhatIsInFlight(t *testing.T) {
	w := newWorld(t)
	request := w.code(`local a = new mem.Thing { label = "a" }
		a; new mem.Thing { label = "it"; note = a.res.id }`)
	simulation := w.simulate(request)
	ctx, stop := context.WithCancel(t.Context())
	w.cloud.Before = func(memcloud.Call) error {
		stop()
		return nil
	}
	outcome, err := w.engine.Apply(ctx, simulation, everything(simulation))
	require.NoError(t, err)
	require.Equal(t, model.Interrupted, outcome.Stacks[0].Result)
	require.Equal(t, model.Counts{Create: 1}, outcome.Stacks[0].Done)
	require.Equal(t, []string{"create it"}, actions(w.apply(request).Plan))
}

func TestForceDoesNotAnswerAQuestionThatNobodyHasSeen(t *testing.T) {
	w := newWorld(t)
	w.interrupt(w.thing(""), "create", true)
	w.cloud.Before = failing("resume", resource.Errorf(resource.OutcomeUnknown, "no token"))
	simulation := w.simulate(force(w.thing("")))
	_, err := w.engine.Apply(t.Context(), simulation, everything(simulation))
	require.ErrorContains(t, err, "cannot tell whether it made the resource")
	require.Len(t, w.cloud.IDs(), 1)
}

func TestALostCreateInAStackThatIsNoLongerDeclaredIsNamed(t *testing.T) {
	w := newWorld(t)
	w.interrupt(w.thing(""), "create", true)
	require.Contains(t, warnings(w.simulate(w.code(`new formae.Stack { label = "other" }`)).Plan), `Stack "app" is not declared here`)
}

func TestALostCreateIsNotRepeatedUnderAnAlias(t *testing.T) {
	w := newWorld(t)
	w.interrupt(w.thing(""), "create", true)
	require.Contains(t, w.refusal(w.code(`new formae.Stack { label = "web" } new mem.Thing { label = "it"; alias = "app/Mem::Test::Thing/it" }`)),
		"whose create was interrupted")
}

func TestAnAdoptedResourceSurvivesALostReplacement(t *testing.T) {
	w := newWorld(t)
	newBeside(w).apply(w.thing(`zone = "a"`))
	w.apply(w.thing(`adopt = "id-1"; zone = "a"`))
	request := w.thing(`adopt = "id-1"; zone = "b"`)
	w.interrupt(request, "create", true)
	w.applyUntilFresh(request)
	require.Equal(t, []string{"id-2"}, w.cloud.IDs())
}

func TestAReplacementThatCannotBeProvenIsNeverRepeatedUnasked(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`zone = "a"`))
	request := w.thing(`zone = "b"; createBeforeDestroy = true`)
	w.interrupt(request, "create", true)
	w.cloud.Before = failing("resume", resource.Errorf(resource.OutcomeUnknown, "no token"))
	simulation := w.simulate(request)
	_, err := w.engine.Apply(t.Context(), simulation, everything(simulation))
	require.ErrorContains(t, err, "cannot tell whether it made the resource")
	require.Equal(t, []string{"id-1", "id-2"}, w.cloud.IDs())

	w.cloud.Remove("id-2")
	require.Equal(t, []string{"create id-3", "delete id-1"}, w.apply(force(request)).calls)
}
