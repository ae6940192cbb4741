package templates_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func many[T any](n int, item func(label string) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(strconv.Itoa(i))
	}
	return items
}

func creation(label string) *model.Change {
	return &model.Change{Address: at("site", "File", "new-"+label), Action: model.Create, Properties: []model.PropertyChange{
		property("Name", nil, model.String("日本語-"+label)),
	}}
}

func deletion(label string) *model.Change {
	return &model.Change{Address: at("site", "File", "old-"+label), Action: model.Delete, Cause: model.Cause{Reason: model.Undeclared}}
}

func updateOf(properties ...model.PropertyChange) *model.Change {
	return &model.Change{Address: at("site", "File", "big"), Action: model.Update, Properties: properties}
}

func chain(depth int) []*model.Change {
	changes := []*model.Change{{Address: at("site", "Directory", "top"), Action: model.Replace, Cause: model.Cause{Reason: model.TargetChanged}}}
	for i := range depth {
		changes = append(changes, takenBy(changes[i].Address, at("site", "Directory", strconv.Itoa(i)), "/srv"))
	}
	return changes
}

func requireWhole(t *testing.T, report templates.Report) {
	t.Helper()
	require.LessOrEqual(t, len(report.Comment), 65536-templates.MarkerRoom)
	for _, part := range parts(report) {
		require.LessOrEqual(t, len(part), 65535)
		requirePrintable(t, strings.ReplaceAll(part, "⏸️", ""))
		// What follows a part is swallowed if a fence is left open.
		tags, _ := structure(t, part+"\n\n---")
		require.Equal(t, "<hr>", tags[len(tags)-1])
		require.Equal(t, strings.Count(part, "<details"), strings.Count(part, "</details>"))
	}
}

func TestALongPlanIsStillOneComment(t *testing.T) {
	const seeAll = "Run `trueup simulate`"
	half := strings.Repeat("x", 1<<19)
	crowded := remarksPlan(asIs)
	crowded.Stacks[1].Changes = append(many(5000, deletion), chain(3)...)
	for name, test := range map[string]struct {
		plan *model.Plan
		want []string
	}{
		"10,000 creates and a deletion": {
			planOf(append(many(10000, creation), deletion("last"))...),
			[]string{"10,000 to create", "**Delete** `site/Local::FS::File/old-last`", "@@ delete", "new-500 ", "more changes.", seeAll},
		},
		"5,000 deletions leave room for the rest": {
			crowded, []string{"5,004 resources will be destroyed", "old-500`", "Directory/top`", "`/revert 3fa9c1`", "Rate exceeded", seeAll},
		},
		"a cascade 1,000 deep": {planOf(chain(1000)...), []string{"1,000 dependents", "Directory/500`", seeAll}},
		"a graph is capped":    {planOf(chain(100)...), []string{"77 more resources not drawn", "n22 --> n23\n  classDef"}},
		"a value of 1 MB": {
			planOf(updateOf(property("Content", model.String(half+"old"+half), model.String(half+"new"+half)))),
			[]string{"xoldx", "xnewx"},
		},
		"100,000 changed lines": {
			planOf(updateOf(property("Content", model.String(strings.Repeat("a\n", 1e5)), model.String(strings.Repeat("b\n", 1e5))))),
			[]string{"more lines", seeAll},
		},
		"a set of 10,000": {
			planOf(updateOf(model.PropertyChange{
				Path: model.PathTo("Groups"), Added: many(10000, func(label string) model.Value { return model.String(label) }),
			})),
			[]string{`+   "3000"`, "more lines", seeAll},
		},
		"5,000 stacks": {
			&model.Plan{Stacks: many(5000, func(name string) *model.StackPlan {
				return &model.StackPlan{Name: name, Pending: true, Changes: []*model.Change{creation(name)}}
			})},
			[]string{"more stacks", seeAll},
		},
		"every text is long": {
			remarksPlan(func(text string) string { return text + strings.Repeat("\x01 |", 20000) }), []string{"[!CAUTION]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := templates.Simulation(templates.SimulationView{Plan: test.plan, Commit: head})
			require.NoError(t, err)
			requireWhole(t, report)
			for _, want := range test.want {
				assert.True(t, strings.Contains(report.Comment, want), "the comment lacks %q", want)
			}
		})
	}
}

func TestALongHeldPlanShowsWhatNobodyReviewed(t *testing.T) {
	lifted := updateOf()
	lifted.Options = []model.PropertyChange{property("protect", model.Bool(true), model.Bool(false))}
	report, err := templates.Merge(templates.MergeView{
		Plan: planOf(append(many(5000, deletion), lifted)...), Commit: head,
		Held: []templates.Hold{{Stack: "site", Reason: templates.PlanDiffers, Unreviewed: []model.Operation{
			{Address: lifted.Address, Subject: "option protect"},
		}}},
	})
	require.NoError(t, err)
	requireWhole(t, report)
	assert.Contains(t, report.Comment, "+ option protect: false  ◀ NOT REVIEWED")
}

func TestLongFailuresFit(t *testing.T) {
	long := strings.Repeat("\x01\n/", 1<<18)
	for _, view := range []templates.FailureView{
		{Err: errors.New(long)},
		{Err: model.Problems{{Message: long, Excerpt: long, Advice: long}}},
		{Err: model.Problems(many(5000, func(label string) model.Problem { return model.Problem{Message: label, Excerpt: label} }))},
		{Conflict: true, Files: many(50000, asIs)},
	} {
		report, err := templates.Failure(view)
		require.NoError(t, err)
		requireWhole(t, report)
	}
}

func BenchmarkSimulation(b *testing.B) {
	for _, size := range []int{10, 1000, 10000, 100000} {
		view := templates.SimulationView{Plan: planOf(append(many(size/2, creation), chain(size/2)...)...), Commit: head}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				_, err := templates.Simulation(view)
				require.NoError(b, err)
			}
		})
	}
}
