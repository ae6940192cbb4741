package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

func TestARenameIsUndoneWithItsCommit(t *testing.T) {
	w := newWorld(t)
	code := func(naming string) engine.Request {
		return w.code(`local a = new mem.Thing { ` + naming + ` }
			a; new mem.Thing { label = "it"; zone = a.res.id }`)
	}
	w.apply(code(`label = "old"`))
	renamed, undone := w.apply(code(`label = "new"; alias = "old"`)), w.apply(code(`label = "old"`))
	require.Equal(t, []string{"rename new"}, actions(renamed.Plan))
	require.Equal(t, []string{"rename old"}, actions(undone.Plan))
	require.Empty(t, append(renamed.calls, undone.calls...))
	require.Contains(t, w.refusal(w.code(`new mem.Thing { label = "old" } new mem.Thing { label = "new"; alias = "old" }`)), "still declared")
}

func TestAResourceMovesBetweenStacksWithNoCloudCall(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"`))
	moved := w.apply(w.code(`new formae.Stack { label = "web" } new mem.Thing { label = "it"; note = "a"; alias = "app/Mem::Test::Thing/it" }`))
	require.Equal(t, []string{"app", "web"}, stackNames(moved.Plan))
	require.Empty(t, moved.calls)
	records, err := w.engine.Inventory(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, records, 1)
	require.Equal(t, "web", records[0].Address.Stack)
	require.Empty(t, w.apply(w.thing(`note = "a"`)).calls)
}

func TestAMoveIsReviewedUnderBothStacks(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"`))
	move := w.simulate(w.code(`new formae.Stack { label = "web" } new mem.Thing { label = "it"; note = "a"; alias = "app/Mem::Test::Thing/it" }`))
	require.Len(t, move.Review("app").Operations, 1)
	require.Equal(t, move.Review("web").Operations, move.Review("app").Operations)
}

func TestLiftingProtectionTakesAnApplyOfItsOwn(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`protect = true; zone = "a"`))
	require.Contains(t, w.refusal(w.code("")), "it is protected, and would be deleted")
	require.Contains(t, w.refusal(w.thing(`zone = "b"`)), "it is protected, and would be replaced to change Zone")
	lifted := w.apply(w.thing(`zone = "a"`))
	require.Equal(t, "protect", lifted.Changes()[0].Options[0].Path.String())
	require.Empty(t, lifted.calls)
	require.Equal(t, []string{"delete id-1"}, w.apply(w.code("")).calls)
}

func TestIgnoredPathsKeepTheirLiveValue(t *testing.T) {
	w := newWorld(t)
	const ignore = `ignore { "count"; "tags[key=deploy]" }; `
	w.apply(w.thing(ignore + `count = 1; ` + tags("A=1")))
	require.Equal(t, "1", w.live("Count"), "sent at creation")
	w.edit("Count", "5")
	w.edit("Tags", `[{"Key":"A","Value":"1"},{"Key":"deploy","Value":"7"}]`)
	w.requireSettled(w.thing(ignore + `count = 1; ` + tags("A=1")))

	w.apply(w.thing(ignore + `count = 2; ` + tags("B=1")))
	require.Equal(t, "5", w.live("Count"))
	require.ElementsMatch(t, parse(t, `[{"Key":"B","Value":"1"},{"Key":"deploy","Value":"7"}]`), w.cloud.Get(w.id("it"))["Tags"])

	takenBack := w.apply(w.thing(`count = 2; ` + tags("B=1")))
	require.Equal(t, []string{"Count: 5 -> 2", `Tags[Key=deploy]: {Key: "deploy", Value: "7"} -> (not set)`}, edits(takenBack.Plan))
}

func TestAnUpdateThatWouldResendAnIgnoredValueIsRefused(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`ignore { "code" }; code = "v1"; note = "a"`))
	require.Empty(t, w.apply(w.thing(`ignore { "code" }; code = "v2"; note = "a"`)).calls)
	require.Contains(t, w.refusal(w.thing(`ignore { "code" }; code = "v2"; note = "b"`)), "would have to send Code again")
}

func TestDriftDoesNotStopAChangeToProtectOrIgnoreAlone(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"`))
	w.edit("Note", `"by hand"`)
	require.True(t, w.simulate(w.thing(`protect = true; note = "a"; count = 1`)).Blocked())

	simulation := w.simulate(w.thing(`protect = true; note = "a"`))
	require.False(t, simulation.Blocked())
	require.True(t, w.try(simulation).Succeeded())
	require.Equal(t, `"by hand"`, w.live("Note"))
	require.Contains(t, w.refusal(force(w.code(""))), "it is protected")
	require.Equal(t, []string{"changed it Note"}, drifts(w.simulate(w.thing(`protect = true; note = "a"`)).Plan))
}

func TestDependsOnOrdersBothWays(t *testing.T) {
	w := newWorld(t)
	result := w.apply(w.code(`local z = new mem.Role { label = "z"; name = "z" }
		z; new mem.Role { label = "a"; name = "a"; dependsOn { z } }`))
	require.Equal(t, []string{"create z", "create a"}, result.calls)
	require.Equal(t, []string{"delete a", "delete z"}, w.apply(w.code("")).calls)
}

func (w *world) heldGroup(properties string) engine.Request {
	return w.code(`local group = new mem.Thing { label = "group"; ` + properties + ` }
		group; new mem.Thing { label = "it"; holds { group.res.id } }`)
}

func TestCreateBeforeDestroyMovesDependentsFirst(t *testing.T) {
	w := newWorld(t)
	w.apply(w.heldGroup(`zone = "a"`))
	require.Contains(t, w.try(w.simulate(w.heldGroup(`zone = "b"`))).Stacks[0].Failures[0].Message, "With createBeforeDestroy")
	require.Equal(t, []string{"create id-3", "update id-2", "delete id-1"}, w.apply(w.heldGroup(`zone = "b"; createBeforeDestroy = true`)).calls)
}

func TestTheOldHalfOfAReplacementIsNeverLost(t *testing.T) {
	w := newWorld(t)
	w.apply(w.heldGroup(`zone = "a"`))
	request := w.heldGroup(`zone = "b"; createBeforeDestroy = true`)
	first := w.simulate(request)
	reviewed := first.Review("app")
	w.cloud.Before = failing("update", resource.Errorf(resource.Failed, "not now"))
	require.False(t, w.try(first).Succeeded())
	w.cloud.Before = nil

	require.Empty(t, model.Unreviewed(w.simulate(request).Review("app"), []model.Review{reviewed}))
	require.Equal(t, []string{"update id-2", "delete id-1"}, w.apply(request).calls)
}

func TestCreateBeforeDestroyNeedsAnotherName(t *testing.T) {
	w := newWorld(t)
	w.apply(w.code(`new mem.Role { label = "it"; name = "admin"; path = "/a" }`))
	require.Contains(t, w.refusal(w.code(`new mem.Role { label = "it"; name = "admin"; path = "/b"; createBeforeDestroy = true }`)), "cannot be made first")
}

func TestATargetCannotBeRepointedUnderItsResources(t *testing.T) {
	w := newWorld(t)
	on := func(label, config string) engine.Request {
		return w.code(`new formae.Target { label = "` + label + `"; config = new mem.Config { ` + config + ` } } new mem.Thing { label = "it" }`)
	}
	w.apply(on("main", `region = "north"`))
	require.Contains(t, w.refusal(on("main", `region = "south"`)), `pointed at Mem region="north" and would now point at Mem region="south"`)
	require.Empty(t, w.apply(on("main", `region = "north"; role = "other"`)).calls)
	require.Empty(t, w.apply(on("relabelled", `region = "north"`)).calls)

	moved := w.apply(on("south", `region = "south"`))
	require.Equal(t, model.TargetChanged, moved.Changes()[0].Cause.Reason)
	require.Equal(t, []string{"delete id-1", "create id-2"}, moved.calls)
}

func TestRevertingAPatchLetsGoBeforeItDeletes(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`holds {}`))
	w.apply(patch(w.heldGroup("")))
	require.Empty(t, w.simulate(affected(w.thing(`holds {}`))).Stacks)
	w.cloud.Before = failing("update", resource.Errorf(resource.Failed, "not now"))
	require.Len(t, w.try(w.simulate(force(w.thing(`holds {}`)))).Stacks[0].Skipped, 1)
	w.cloud.Before = nil
	require.Equal(t, []string{"update id-1", "delete id-2"}, w.apply(force(w.thing(`holds {}`))).calls)
}

func TestWhatAPatchMakesIsProtectedToo(t *testing.T) {
	w := newWorld(t)
	w.apply(patch(w.thing(`protect = true`)))
	require.Contains(t, w.refusal(force(w.code(""))), "it is protected")
}
