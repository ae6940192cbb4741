package absorb

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/state"
)

// trial is an applied project that drifts and absorbs, round after round.
type trial struct {
	*project
	engine *engine.Engine
	random *rand.Rand
	// automatic and guided count the drifted resources.
	automatic, guided int
}

func newTrial(p *project, plugin resource.Plugin, seed uint64) *trial {
	store, err := state.Open(p.t.Context(), filepath.Join(p.t.TempDir(), "state"), state.Options{})
	require.NoError(p.t, err)
	p.t.Cleanup(func() { require.NoError(p.t, store.Close()) })
	tr := &trial{project: p, random: rand.New(rand.NewPCG(seed, 0)), engine: engine.New(engine.Config{
		Store: store, Plugins: resource.NewRegistry(plugin),
		Secrets: func(model.SecretName) (string, bool) { return "hunter2", true },
	})}
	tr.apply(tr.simulate(p.declare(), engine.Request{}))
	return tr
}

func pick[T any](tr *trial, choices ...T) T { return choices[tr.random.IntN(len(choices))] }

func (tr *trial) text() string {
	return pick(tr, "a", "b", "plain text", `say "hi"`, `\(throw("x"))`, `C:\new`, "two\nlines\n", `"""#`, "tab\there", "é😀", "*/ }", " pad ") +
		pick(tr, "", "1", "2")
}

func (tr *trial) simulate(declared *model.Forma, request engine.Request) *engine.Simulation {
	tr.t.Helper()
	request.Source = func(context.Context) (*model.Forma, error) { return declared, nil }
	simulation, err := tr.engine.Simulate(tr.t.Context(), request)
	require.NoError(tr.t, err)
	return simulation
}

func (tr *trial) apply(simulation *engine.Simulation) {
	tr.t.Helper()
	all := simulation.Applicable(func(*model.StackPlan) bool { return true })
	outcome, err := tr.engine.Apply(tr.t.Context(), simulation, engine.ApplyOptions{Stacks: all})
	require.NoError(tr.t, err)
	for _, stack := range outcome.Stacks {
		require.Empty(tr.t, stack.Failures)
	}
	require.True(tr.t, outcome.Succeeded())
}

// patch applies other code as a patch.
func (tr *trial) patch(code fs.FS) {
	declared, err := tr.editor.Evaluate(tr.t.Context(), code)
	require.NoError(tr.t, err)
	tr.apply(tr.simulate(declared, engine.Request{Mode: model.PatchMode}))
}

// someRecords returns a few different resources.
func (tr *trial) someRecords(count int) []*model.Record {
	records, err := tr.engine.Inventory(tr.t.Context(), nil)
	require.NoError(tr.t, err)
	slices.SortFunc(records, func(a, b *model.Record) int { return a.Address.Compare(b.Address) })
	tr.random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	return records[:min(count, len(records))]
}

// absorbAll absorbs all drift and requires that the code then agrees with the cloud. What got guidance is reverted.
func (tr *trial) absorbAll() {
	before := tr.declare()
	decisions, drifted := map[string]model.Decision{}, map[model.Address]bool{}
	for _, drift := range tr.simulate(before, engine.Request{}).Drift() {
		decisions[drift.ID], drifted[drift.Address] = model.Absorb, true
	}
	absorptions := tr.simulate(before, engine.Request{Decisions: decisions}).Absorptions()
	guidance := tr.absorb(absorptions...)
	tr.automatic, tr.guided = tr.automatic+len(absorptions)-len(guidance), tr.guided+len(guidance)
	guided := map[model.Address]bool{}
	for _, g := range guidance {
		tr.t.Logf("guidance for %s: %s", g.Address, g.Reason)
		require.NotEmpty(tr.t, g.Instruction)
		guided[g.Address] = true
	}

	after := tr.declare()
	require.Empty(tr.t, after.Warnings, tr.read("main.pkl"))
	require.NotContains(tr.t, tr.read("main.pkl"), "hunter2")
	for _, old := range before.Resources {
		if !drifted[old.Address] || guided[old.Address] {
			require.True(tr.t, slices.ContainsFunc(after.Resources, func(now *model.Resource) bool {
				return now.Address == old.Address && model.Equal(now.Properties, old.Properties)
			}), "%s changed", old.Address)
		}
	}
	reverts := map[string]model.Decision{}
	for _, drift := range tr.simulate(after, engine.Request{}).Drift() {
		if !drift.InCode {
			require.True(tr.t, guided[drift.Address], "undecided: %+v\n%s", drift, tr.read("main.pkl"))
			reverts[drift.ID] = model.Revert
		}
	}
	simulation := tr.simulate(after, engine.Request{Decisions: reverts})
	require.False(tr.t, simulation.Blocked())
	if len(guidance) == 0 {
		require.Empty(tr.t, simulation.Changes(), tr.read("main.pkl"))
	}
	tr.apply(simulation)
}

// runTrials runs each trial as a subtest, and requires that they absorb 95% of their drift with no guidance.
func runTrials(t *testing.T, trials map[string]func(*testing.T) *trial) {
	automatic, all := 0, 0
	for name, run := range trials {
		t.Run(name, func(t *testing.T) {
			tr := run(t)
			automatic, all = automatic+tr.automatic, all+tr.automatic+tr.guided
		})
	}
	t.Logf("absorbed %d of %d drifted resources automatically", automatic, all)
	require.Positive(t, all)
	require.GreaterOrEqual(t, automatic*100, all*95)
}
