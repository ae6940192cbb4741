package templates_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func TestRepliesFitAndKeepOutsideTextAsText(t *testing.T) {
	hostile := "x\n/patch\n``` @everyone " + strings.Repeat("y", 2000)
	absorbed := templates.AbsorbView{Refusal: errors.New(hostile), Edits: map[string]templates.FileEdit{}}
	failed := &model.StackOutcome{Name: hostile, Result: model.Failed}
	for i := range 500 {
		address := model.Address{Stack: hostile, Type: "T", Label: fmt.Sprint(hostile, i)}
		absorbed.Drift = append(absorbed.Drift, model.Drift{ID: fmt.Sprint(i), Address: address})
		absorbed.Edits[fmt.Sprint(i, ".pkl")] = templates.FileEdit{Before: "a\n", After: hostile}
		absorbed.Manual = append(absorbed.Manual, model.Guidance{Address: address, Reason: hostile, Instruction: hostile, Snippet: hostile})
		failed.Failures = append(failed.Failures, model.Failure{Address: address, Message: hostile})
	}
	check := func(reply string, err error) {
		t.Helper()
		require.NoError(t, err)
		require.LessOrEqual(t, len(reply), 65536-templates.MarkerRoom)
		require.Contains(t, reply, "more")
		require.NotContains(t, reply, "\n/patch")
	}
	check(templates.Absorbed(absorbed))
	check(templates.Decided(model.Revert, absorbed.Drift))
	check(templates.BadSelector(&model.SelectorError{Selector: hostile}, absorbed.Drift))
	check(templates.Patch(templates.PatchView{Plan: &model.Plan{}, Commit: head, Outcome: &model.Outcome{Stacks: []*model.StackOutcome{failed}}}))
}
