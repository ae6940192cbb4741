package forma_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
)

func TestMemoryHogsShareOneBoundAndHarmNoOtherOwner(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	evaluator := newEvaluator(t, forma.Options{SharedMemory: 300 << 20})
	greedy := box(`count = IntSeq(0, 2000).map((it) -> "\(it)".repeat(1000000)).length`)
	var hogs sync.WaitGroup
	for range 3 {
		hogs.Go(func() {
			ctx := forma.WithAccount(t.Context(), forma.Account{Owner: "greedy", Simulation: true})
			_, err := evaluator.Evaluate(ctx, greedy.fs(), mainFile)
			assert.ErrorContains(t, err, "memory limit of 300 MiB that they share")
			assert.NotErrorAs(t, err, new(model.Problems), "it may pass by itself")
		})
	}
	for _, account := range []forma.Account{{Owner: "other", Simulation: true}, {Owner: "greedy"}} {
		_, err := evaluator.Evaluate(forma.WithAccount(t.Context(), account), box("").fs(), mainFile)
		assert.NoError(t, err)
	}
	hogs.Wait()
}

// holdingAny returns a project whose one resource has a property of any type.
func holdingAny(expression string) files {
	return files{"main.pkl": inStack("app", `new Holder { label = "it"; value = `+expression+` }`) + `
@formae.ResourceHint { type = "Cloud::Test::Holder"; identifier = "Id" }
local class Holder extends formae.Resource { value: Any }
`}
}

func TestValuesAreBounded(t *testing.T) {
	for expression, limit := range map[string]string{
		`"x".repeat(1024).repeat(32 * 1024 + 1)`:           "the text is larger than the limit of 32 MiB",
		`List(List(1).repeat(10000)).repeat(1001)`:         "limit of 10000000 values",
		`IntSeq(0, 100).fold(List(), (it, _) -> List(it))`: "deeper than the limit of 100",
	} {
		assert.Contains(t, refusal(t, holdingAny(expression)).Message, limit)
	}
}

func TestAFaultThatALoopRepeatsIsReportedBriefly(t *testing.T) {
	_, err := try(t, holdingAny(`List(1.s).repeat(10000)`).fs())
	require.ErrorContains(t, err, "Duration")
	require.Less(t, len(err.Error()), 10_000)
}

func TestAHugeErrorIsCutAndKeepsItsPlace(t *testing.T) {
	problem := refusal(t, box(`count = throw("x".repeat(1024).repeat(5 * 1024))`))
	assert.Less(t, len(problem.Message), 2000)
	assert.Equal(t, 6, problem.Position.Line)
}

func TestWhatIsReadInAllIsBounded(t *testing.T) {
	// Many files share one content, as they can in git.
	project, file := fstest.MapFS{}, &fstest.MapFile{Data: []byte(strings.Repeat(" ", 1<<20))}
	for i := range 1025 {
		project[fmt.Sprint(i, ".pkl")] = file
	}
	_, err := forma.Find(project)
	require.ErrorContains(t, err, "limit of 1 GiB in all")
	require.ErrorContains(t, err, "`files` in trueup.pkl")
}
