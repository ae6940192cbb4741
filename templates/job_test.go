package templates

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestAJobsSummaryStaysWithinTheRunnersLimit(t *testing.T) {
	stack := &model.StackPlan{Name: "app", Pending: true}
	for n := range 6000 {
		address := model.Address{Stack: "app", Type: "Local::FS::File", Label: strconv.Itoa(n) + strings.Repeat("x", 100)}
		stack.Changes = append(stack.Changes, &model.Change{Address: address, Action: model.Delete})
	}
	section := JobSection{Subject: "pull request", Pull: 1, Said: strings.Repeat("x", checkLimit), Plan: &model.Plan{Stacks: []*model.StackPlan{stack}}}
	summary, err := JobSummary([]JobSection{section, section, section})
	require.NoError(t, err)
	require.LessOrEqual(t, len(summary), summaryLimit)
	for _, words := range []string{"**Delete** `app/Local::FS::File/5999", "too long to show in full", "no room for 2 more results"} {
		require.Equal(t, 1, strings.Count(summary, words), words)
	}
}
