package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/state"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// netOnly declares the stack "net" alone, and appOnly the stack "app", which may use the Thing in "net".
func (w *world) netOnly(members string) engine.Request {
	return w.code(`new formae.Stack { label = "net" } ` + members)
}

func (w *world) appOnly() engine.Request {
	return w.thing(`note = new mem.Thing { label = "vpc"; stack = "net" }.res.id`)
}

const vpc = `new mem.Thing { label = "vpc"; stack = "net" } `

// during runs a function while the first call with a verb is on its way to the cloud.
func (w *world) during(verb string, meanwhile func()) {
	w.cloud.Before = func(call memcloud.Call) error {
		if call.Verb == verb {
			w.cloud.Before = nil
			meanwhile()
		}
		return nil
	}
}

func TestWhatAnotherApplyHasDeletedIsNotReferredTo(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc))
	using := w.simulate(w.appOnly())
	w.apply(w.netOnly(""))
	w.requireStale(using)
	require.Empty(t, w.cloud.IDs())
}

func TestWhatAnotherStackHasStartedToUseIsNotDeleted(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc))
	deleting := w.simulate(w.netOnly(""))
	w.apply(w.appOnly())
	w.requireStale(deleting)
	require.Len(t, w.cloud.IDs(), 2)
	w.requireSettled(w.netOnly(vpc))
}

func TestADeletionWaitsOnlyForARunThatUsesItsStack(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc + `new mem.Thing { label = "spare" } new mem.Thing { label = "extra" }`))
	var deleted error
	deleteAllBut := func(members string) func() {
		request := w.netOnly(members)
		return func() {
			simulation, err := w.engine.Simulate(t.Context(), request)
			if deleted = err; err == nil {
				_, deleted = w.engine.Apply(t.Context(), simulation, everything(simulation))
			}
		}
	}
	w.during("create", deleteAllBut(vpc+`new mem.Thing { label = "spare" }`))
	require.True(t, w.try(w.simulate(w.thing(""))).Succeeded())
	require.NoError(t, deleted)

	w.during("update", deleteAllBut(vpc))
	require.True(t, w.try(w.simulate(w.appOnly())).Succeeded())
	require.ErrorAs(t, deleted, new(*state.HeldError))
}

func TestWhatAnInterruptedCreateMayUseIsNotDeleted(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc))
	w.interrupt(w.appOnly(), "create", true)
	require.Contains(t, w.refusal(w.netOnly("")), "an interrupted change to app/Mem::Test::Thing/it")
	require.Equal(t, []string{"app"}, w.simulate(w.netOnly(`new formae.Stack { label = "app" }`)).Stack("net").Needs)
}

func TestWhatAnInterruptedDeleteMayHaveTakenIsNotReferredTo(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc))
	w.interrupt(w.netOnly(""), "delete", true)
	require.Contains(t, w.refusal(w.appOnly()), "an interrupted change to net/Mem::Test::Thing/vpc")
}

func TestWhatAnAbsorbedPatchUsesIsNotDeleted(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc))
	require.True(t, w.try(w.simulate(patch(w.appOnly()))).Succeeded())
	request := w.netOnly(`new formae.Stack { label = "app" }`)
	request.Decisions = map[string]model.Decision{w.simulate(request).Drift()[0].ID: model.Absorb}
	require.Contains(t, w.refusal(request), "which a patch made, still uses it")
}

func TestAChangeToProtectDoesNotHideAPatchThatUsesWhatIsDeleted(t *testing.T) {
	w := newWorld(t)
	const app = `new formae.Stack { label = "app" } new mem.Thing { label = "kept"; stack = "app"; protect = `
	w.apply(w.netOnly(vpc + app + "false }"))
	require.True(t, w.try(w.simulate(patch(w.appOnly()))).Succeeded())
	require.Equal(t, []string{"created it"}, drifts(w.simulate(w.netOnly(app+"true }")).Plan))
}

func TestARunThatGivesWayLeavesItsOtherStacksFinished(t *testing.T) {
	w := newWorld(t)
	w.apply(w.threeStacks("", ""))
	both := w.simulate(w.threeStacks("count = 1", "count = 1"))
	w.apply(w.threeStacks("count = 2", ""))
	w.requireStale(both)
	require.Empty(t, w.simulate(affected(w.threeStacks("count = 2", ""))).Stacks)
}

func TestAResourceWhoseDeletionIsAbsorbedIsNotReferredTo(t *testing.T) {
	w := newWorld(t)
	w.apply(w.netOnly(vpc))
	w.cloud.Remove("id-1")
	request := w.netOnly(`local used = ` + vpc + `; used; new mem.Thing { label = "it"; note = used.res.id }`)
	request.Decisions = map[string]model.Decision{w.simulate(request).Drift()[0].ID: model.Absorb}
	require.Contains(t, w.refusal(request), "whose deletion is absorbed")
}
