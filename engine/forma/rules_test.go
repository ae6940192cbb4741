package forma_test

import (
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
)

const rulesHeader = "amends \"@formae/rules.pkl\"\n"

func TestRulesAreReadHoweverTheyWereSaved(t *testing.T) {
	text := "\uFEFF" + strings.ReplaceAll(rulesHeader+`
commands { apply { permission = "admin"; users { "Bob" } } }
stacks { ["prod"] { follows { "dev" }; waitsForApply = true; commands { apply { teams { " @Acme/Platform" } } } } }
freeze { reason = "Audit" }
`, "\n", "\r\n")
	found, err := newEvaluator(t, forma.Options{}).Rules(t.Context(), files{"TrueUp.PKL": text}.fs())
	require.NoError(t, err)
	assert.Equal(t, rules.Access{Permission: rules.Admin, Teams: []string{"acme/platform"}}, found.Access(rules.Apply, "prod"))
	assert.True(t, found.Access(rules.Apply, "dev").NamesUser("BOB"))
	assert.Equal(t, rules.Access{Permission: rules.Admin}, found.Access(rules.Patch, "prod"))
	assert.Equal(t, rules.Access{Permission: rules.Write}, found.Access(rules.Revert, "prod"))
	assert.Equal(t, "Audit", found.Frozen("any"))
	assert.True(t, found.Stacks["prod"].WaitsForApply)
}

func TestFaultsInTheRulesHaveACauseAndAPlace(t *testing.T) {
	evaluator := newEvaluator(t, forma.Options{})
	for code, cause := range map[string]string{
		`stacks { ["a"] { follows { "b" } }; ["b"] { follows { "a" } } }`: "a follows b follows a",
		`commands { apply { permission = "read" } }`:                      `"write"`,
		`commands { apply { teams { "Platform Team" } } }`:                "not a team's slug",
		`commands { apply { teams {} } }`:                                 "is empty",
		`freeze { stacks { "a" } }`:                                       "no reason",
		`files { "[" }`:                                                   "not a glob",
		`freeze { reason = import("other.pkl").reason }`:                  "stand alone",
		`freeze { reason = read("env:HOME") }`:                            "outside the project",
	} {
		_, err := evaluator.Rules(t.Context(), files{"trueup.pkl": rulesHeader + code, "other.pkl": `reason = "x"`}.fs())
		var problems model.Problems
		require.ErrorAs(t, err, &problems, code)
		assert.Contains(t, err.Error(), "trueup.pkl:2", code)
		assert.Contains(t, err.Error(), cause, code)
	}
	for cause, project := range map[string]fs.FS{
		"holds none":             files{"trueup.pkl": ""}.fs(),
		"needs another name":     files{"trueup.pkl": `amends "@formae/forma.pkl"`}.fs(),
		"only in letter case":    files{"trueup.pkl": rulesHeader, "Trueup.pkl": rulesHeader}.fs(),
		"larger than the limit":  files{"trueup.pkl": rulesHeader + strings.Repeat("\n", 1<<20)}.fs(),
		"not a link or a folder": fstest.MapFS{"trueup.pkl": {Mode: fs.ModeSymlink, Data: []byte("other.pkl")}},
	} {
		_, err := evaluator.Rules(t.Context(), project)
		assert.ErrorContains(t, err, cause)
	}
}

func TestWithoutRulesPklIsNotStarted(t *testing.T) {
	found, err := newEvaluator(t, forma.Options{Pkl: "/no/such/pkl"}).Rules(t.Context(), box("").fs())
	require.NoError(t, err)
	assert.Zero(t, found)
}

func TestRulesInTheWrongPlaceAreWarnedOf(t *testing.T) {
	project := files{"infra/trueup.pkl": rulesHeader}.fs()
	declared, _, err := newEvaluator(t, forma.Options{}).EvaluateUnder(t.Context(), project, rules.Rules{})
	require.NoError(t, err)
	require.Len(t, declared.Warnings, 1)
	assert.Contains(t, declared.Warnings[0].Message, "infra/trueup.pkl are ignored")
}

// countingFS counts how often the rules are opened.
type countingFS struct {
	project fs.FS
	opened  *atomic.Int64
}

func (c countingFS) Open(name string) (fs.File, error) {
	if name == rules.FileName {
		c.opened.Add(1)
	}
	return c.project.Open(name)
}

func TestTheSameRulesAreEvaluatedOnce(t *testing.T) {
	evaluator := newEvaluator(t, forma.Options{})
	opens := func(text, other string) int64 {
		project := countingFS{files{"trueup.pkl": rulesHeader + text, "other.txt": other}.fs(), &atomic.Int64{}}
		_, err := evaluator.Rules(t.Context(), project)
		require.NoError(t, err)
		return project.opened.Load()
	}
	evaluating := opens("", "1")
	assert.Less(t, opens("", "2"), evaluating)
	assert.Equal(t, evaluating, opens("// Edited", "2"))
}
