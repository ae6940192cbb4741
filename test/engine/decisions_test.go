package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// decide returns the request with decisions on its present drift, given as "path" or "label" for a whole resource.
func (w *world) decide(request engine.Request, choices map[string]model.Decision) engine.Request {
	w.t.Helper()
	drift := w.simulate(request).Drift()
	request.Decisions = map[string]model.Decision{}
	for _, d := range drift {
		if name := d.Path.String(); choices[name] != "" {
			request.Decisions[d.ID] = choices[name]
		} else if name == "" && choices[d.Address.Label] != "" {
			request.Decisions[d.ID] = choices[d.Address.Label]
		}
	}
	require.Len(w.t, request.Decisions, len(choices))
	return request
}

type choices = map[string]model.Decision

func (w *world) carryOut(request engine.Request) *engine.Simulation {
	w.t.Helper()
	simulation := w.simulate(request)
	require.False(w.t, simulation.Blocked(), drifts(simulation.Plan))
	require.True(w.t, w.try(simulation).Succeeded())
	return simulation
}

func TestEachChangeIsDecidedAloneInOnePlan(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"; count = 1; ` + tags("A=1")))
	w.edit("Note", `"b"`)
	w.edit("Tags", `[{"Key":"A","Value":"2"},{"Key":"B","Value":"3"}]`)
	code := w.thing(`note = "a"; count = 5; ` + tags("A=1"))
	require.True(t, w.simulate(w.decide(code, choices{"Note": model.Absorb})).Blocked())

	decided := w.decide(code, choices{"Note": model.Absorb, "Tags[Key=A].Value": model.Revert, "Tags[Key=B]": model.Absorb})
	before := w.storedBytes()
	absorption := w.simulate(decided).Absorptions()[0]
	require.Equal(t, `{Count: 5, Note: "b", Tags: [{Key: "A", Value: "1"}, {Key: "B", Value: "3"}]}`, model.Display(absorption.After))
	require.Equal(t, before, w.storedBytes(), "a simulation records no absorb")

	require.Equal(t, []string{"Count: 1 -> 5", `Tags[Key=A].Value: "2" -> "1"`}, edits(w.carryOut(decided).Plan))
	w.requireSettled(w.thing(`note = "b"; count = 5; ` + tags("A=1 B=3")))
}

func TestADecisionLapsesWhenTheValueMovesAgain(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`note = "a"`))
	w.edit("Note", `"b"`)
	decided := w.decide(w.thing(`note = "a"`), choices{"Note": model.Revert})
	w.edit("Note", `"c"`)
	require.True(t, w.simulate(decided).Blocked())
}

func TestStaleCodeCannotUndoAnAbsorbUntilAMergeHasCarriedIt(t *testing.T) {
	t.Parallel()
	old, updated := `note = "a"`, `note = "b"`
	for name, absorbing := range map[string]string{"recorded centrally": old, "with the files edited": updated} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.apply(w.thing(old))
			w.edit("Note", `"b"`)
			w.carryOut(w.decide(w.thing(absorbing), choices{"Note": model.Absorb}))
			w.requireSettled(w.thing(updated))
			require.Equal(t, []string{"stale it Note"}, drifts(w.simulate(affected(w.thing(old))).Plan))

			again := w.carryOut(w.decide(w.thing(old), choices{"Note": model.Absorb}))
			require.Equal(t, `{Note: "b"}`, model.Display(again.Absorptions()[0].After))
			require.Equal(t, []string{"stale it Note"}, drifts(w.simulate(w.thing(old)).Plan))

			w.apply(affected(w.thing(updated)))
			require.Equal(t, []string{`Note: "b" -> "a"`}, edits(w.apply(w.thing(old)).Plan))
		})
	}
}

func TestAnAbsorbedDeletionIsNotUndoneByStaleCode(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(""))
	w.cloud.Remove("id-1")
	require.Nil(t, w.carryOut(w.decide(w.thing(""), choices{"it": model.Absorb})).Absorptions()[0].After)
	w.requireSettled(w.code(""))
	records, err := w.engine.Inventory(t.Context(), nil)
	require.NoError(t, err)
	require.Empty(t, records)

	require.Equal(t, []string{"stale it"}, drifts(w.simulate(w.thing("")).Plan))
	w.apply(affected(w.code("")))
	require.Equal(t, []string{"create id-2"}, w.apply(w.thing("")).calls)
}

func TestAResourceThatAPatchMadeCanBeAbsorbed(t *testing.T) {
	w := newWorld(t)
	w.secrets["S"] = planted
	made := w.thing(`note = "a"; password = formae.secret("S")`)
	w.apply(patch(made))
	absorption := w.carryOut(w.decide(w.code(""), choices{"it": model.Absorb})).Absorptions()[0]
	require.Equal(t, model.Object{"Note": model.String("a"), "Password": model.SecretName("S")}, absorption.After)
	require.Equal(t, []string{"stale it"}, drifts(w.simulate(w.code("")).Plan))
	require.Empty(t, w.apply(made).calls)
	require.Equal(t, []string{"delete id-1"}, w.apply(w.decide(w.code(""), choices{"it": model.Revert})).calls)
}

func TestAnAbsorbKeepsReferencesAndLeavesDefaultsUndeclared(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = defaults(model.Object{"Engine": model.String("default")})
	code := w.code(`local a = new mem.Thing { label = "a" }
		a; new mem.Thing { label = "it"; holds { a.res.id; "x" }; rules { new { port = 1; note = a.res.id } }
			policy = new Dynamic { Statement { new { Action = "get"; Resource = a.res.id } } } }`)
	w.apply(code)
	w.edit("Holds", `["y","id-1"]`)
	w.edit("Rules", `[{"Port":2,"Note":"id-1"}]`)
	w.edit("Policy", `{"Statement":[{"Action":"put","Resource":"id-1"}]}`)
	absorption := w.simulate(w.decide(code, choices{"Holds": model.Absorb, "Rules": model.Absorb, "Policy": model.Absorb})).Absorptions()[0]
	const a = `("app/Mem::Test::Thing/a#Id")`
	require.Equal(t, `{Holds: [`+a+`, "y"], Policy: {Statement: [{Action: "put", Resource: `+a+`}]}, Rules: [{Note: `+a+`, Port: 2}]}`,
		model.Display(absorption.After))
}

func TestAnAbsorbNeverPutsASecretInCode(t *testing.T) {
	w := newWorld(t)
	w.secrets["S"] = planted
	code := w.thing(`note = formae.secret("S")`)
	w.apply(code)
	w.edit("Note", `"typed-in-the-console"`)
	absorption := w.carryOut(w.decide(code, choices{"Note": model.Absorb})).Absorptions()[0]
	require.Equal(t, absorption.Before, absorption.After)
	require.Len(t, absorption.Secret, 1)
	require.Equal(t, `"typed-in-the-console"`, w.live("Note"))
	w.requireSettled(code)
}

func TestDriftCanBeAbsorbedWhereRevertingItWouldBeRefused(t *testing.T) {
	w := newWorld(t)
	code := w.thing(`protect = true; zone = "a"`)
	w.apply(code)
	w.edit("Zone", `"b"`)
	require.Contains(t, warnings(w.simulate(code).Plan), "would be refused: it is protected")
	require.Contains(t, w.refusal(w.decide(code, choices{"Zone": model.Revert})), "it is protected")
	w.carryOut(w.decide(code, choices{"Zone": model.Absorb}))
	w.requireSettled(w.thing(`protect = true; zone = "b"`))
}

func TestTheDriftCheckNeedsNoCode(t *testing.T) {
	w := newWorld(t)
	w.secrets["S"] = "first"
	w.apply(w.threeStacks(`password = formae.secret("S")`, `count = 1; ignore { "engine" }`))
	w.apply(patch(w.code(`new mem.Role { label = "extra"; name = "extra" }`)))
	w.edit("Count", "2")
	w.edit("Engine", `"ignored"`)
	w.cloud.Remove("apart")
	w.secrets["S"] = "second"

	found, err := w.engine.Drift(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, []string{"created extra", "changed it Count", "deleted apart"}, drifts(found))
	require.Equal(t, w.simulate(w.threeStacks("", "count = 1; ignore { \"engine\" }")).Drift()[1].ID, found.Drift()[1].ID)
	require.Equal(t, "The secret S has a new value, which the next confirmed apply sends.\n", warnings(found))
}

func TestAPatchOfAPullRequestWritesItsOwnChangesOnly(t *testing.T) {
	w := newWorld(t)
	base := w.code(`new mem.Thing { label = "it"; note = "a"; count = 1; ` + tags("A=1 B=1") + listing("securityGroups", "x y") + ` }
		new mem.Role { label = "old"; name = "old" }`)
	head := w.code(`new mem.Thing { label = "it"; note = "a"; count = 2; ` + tags("A=1 B=2") + listing("securityGroups", "x z") + ` }
		new mem.Role { label = "new"; name = "new" }`)
	w.apply(base)
	w.edit("Note", `"by hand"`)
	simulation, err := w.engine.SimulatePatch(t.Context(), base.Source, head.Source)
	require.NoError(t, err)
	require.Contains(t, warnings(simulation.Plan), "Left for the merge: its deletion")
	require.True(t, w.try(simulation).Succeeded())
	require.Equal(t, `"by hand"`, w.live("Note"))
	require.ElementsMatch(t, parse(t, `["x","y","z"]`), w.cloud.Get("id-1")["SecurityGroups"])

	w.edit("Note", `"a"`)
	require.ElementsMatch(t, []string{"update id-1", "delete old"}, w.apply(affected(head)).calls, "merging absorbs the patch and does the rest")

	elsewhere := w.code(`new formae.Target { label = "mine"; config = new mem.Config { region = "mine" } } new mem.Thing { label = "probe" }`)
	_, err = w.engine.SimulatePatch(t.Context(), head.Source, elsewhere.Source)
	require.ErrorContains(t, err, "have not been merged")
}

func TestAutoReconcileMayOnlyPutHandMadeChangesBack(t *testing.T) {
	t.Parallel()
	const policy = `new formae.Stack { label = "app"; autoReconcile = true } `
	const thing = `new mem.Thing { label = "it"; note = "a"; zone = "a" }`
	for name, c := range map[string]struct {
		disturb func(w *world)
		code    string
		want    bool
	}{
		"an edit":           {func(w *world) { w.edit("Note", `"b"`) }, policy + thing, true},
		"a deletion":        {func(w *world) { w.cloud.Remove("id-1") }, policy + thing, true},
		"a replacement":     {func(w *world) { w.edit("Zone", `"b"`) }, policy + thing, false},
		"a patch":           {func(w *world) { w.apply(patch(w.thing(`note = "b"`))) }, policy + thing, false},
		"code that is held": {func(w *world) { w.edit("Note", `"b"`) }, policy + thing + ` new mem.Thing { label = "more" }`, false},
		"a lifted policy":   {func(w *world) { w.edit("Note", `"b"`) }, thing, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.apply(w.code(policy + thing))
			c.disturb(w)
			require.Equal(t, c.want, w.simulate(force(w.code(c.code))).Stacks[0].Restorable)
		})
	}
}

func TestAbsorbedCodeAgreesWithTheCloud(t *testing.T) {
	checkHistories(t, func(h *history) {
		code := things.Draw(h.T, "first").(model.Object)
		h.apply(h.request(map[string]model.Object{"it": code}))
		for range 3 {
			h.editByHand()
			h.editByHand()
			request := h.request(map[string]model.Object{"it": code})
			found, err := h.engine.Simulate(h.Context(), request)
			require.NoError(h, err)
			request.Decisions = map[string]model.Decision{}
			live, onlyAbsorbs := h.cloud.Get("id-1"), true
			for _, drift := range found.Drift() {
				request.Decisions[drift.ID] = rapid.SampledFrom([]model.Decision{model.Absorb, model.Absorb, model.Revert}).Draw(h.T, "decision")
				onlyAbsorbs = onlyAbsorbs && request.Decisions[drift.ID] == model.Absorb
			}
			decided, err := h.engine.Simulate(h.Context(), request)
			require.NoError(h, err)
			for _, absorption := range decided.Absorptions() {
				code = absorption.After
			}
			request.Source = h.request(map[string]model.Object{"it": code}).Source
			request.Stacks = []string{"app"}
			h.apply(affected(request))
			require.Equal(h, spelled("", code), spelled("", h.cloud.Get("id-1").With("Id", nil)))
			if onlyAbsorbs {
				require.Equal(h, live, h.cloud.Get("id-1"))
			}
		}
	})
}

func TestARevertThatForcesAReplacementCarriesItsCause(t *testing.T) {
	w := newWorld(t)
	code := w.thing(`zone = "a"`)
	w.apply(code)
	w.edit("Zone", `"b"`)

	changes := w.carryOut(w.decide(code, choices{"Zone": model.Revert})).Changes()
	require.Len(t, changes, 1)
	require.Equal(t, model.Replace, changes[0].Action)
	require.Equal(t, model.Cause{Reason: model.CreateOnlyChanged, Paths: []model.Path{model.PathTo("Zone")}}, changes[0].Cause)
	require.Equal(t, `"a"`, w.live("Zone"))
	w.requireSettled(code)
}
