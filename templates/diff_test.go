package templates_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func TestDiff(t *testing.T) {
	long, margin := strings.Repeat("x", 500), strings.Repeat("x", 50)
	policy := func(effect string) model.Value {
		return model.Object{"Effect": model.String(effect), "Resource": model.String(margin + margin)}
	}
	for name, test := range map[string]struct {
		before, after model.Value
		want          string
	}{
		"null is not absent": {model.Null{}, model.String(""), "- P: null\n+ P: \"\"\n"},
		"removed":            {model.Int(1), nil, "- P: 1\n"},
		"far lines are counted": {
			model.String("1\n2\n3\n4\n5\n6\n"), model.String("1\n2\n3\n4\n5\nsix\n"),
			"! P:\n#   … 3 unchanged lines\n    │ 4\n    │ 5\n-   │ 6\n+   │ six\n",
		},
		"only the last newline": {model.String("a\nb"), model.String("a\nb\n"), "! P:\n    │ a\n    │ b\n-   (no newline at the end)\n"},
		"only a line's ending":  {model.String("a\r\nb\n"), model.String("a\nb\n"), "! P:\n-   │ a\\r\n+   │ a\n    │ b\n"},
		"a long line": {
			model.String(long + "a" + long), model.String(long + "b" + long),
			"- P: …" + margin + "a" + margin + "…\n+ P: …" + margin + "b" + margin + "…\n",
		},
		"a long object": {
			policy("Deny"), policy("Allow"),
			"! P:\n    {\n-     \"Effect\": \"Deny\"\n+     \"Effect\": \"Allow\"\n      \"Resource\": \"" + margin + margin + "\"\n    }\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, joined(templates.Diff(updateOf(property("P", test.before, test.after)))))
		})
	}
}

func TestCascadesHoldEachDestructiveChangeOnce(t *testing.T) {
	a, b := at("site", "File", "a"), at("site", "File", "b")
	changes := append(sitePlan().Changes(), takenBy(a, b, "/"), takenBy(b, a, "/"), takenBy(at("x", "File", "y"), at("site", "File", "c"), "/"))
	var groups []string
	for _, cascade := range templates.Cascades(changes) {
		group := cascade.Root.Address.Label
		for _, dependent := range cascade.Dependents {
			group += " " + dependent.Address.Label
		}
		groups = append(groups, group)
	}
	require.Equal(t, []string{"legacy", "public images index logo", "c", "b a"}, groups)
}

func TestPhrasesForTheTerminal(t *testing.T) {
	site := sitePlan().Stack("site").Changes
	assert.Equal(t, "depends on public through Directory", templates.Cause(site[0]))
	assert.Equal(t, `Name ("public" → "www") cannot change in place`, templates.Cause(site[1]))
	assert.Empty(t, templates.Cause(creation("a")))
	assert.Equal(t, "no changes", templates.Counts(model.Counts{}))
	assert.Equal(t, "1 deleted, 1,234,567 created", templates.Done(model.Counts{Create: 1234567, Delete: 1}))
}

func TestEveryEditOfAOneLinePolicyIsShown(t *testing.T) {
	policy := func(actions ...string) model.String {
		padding := `{"Sid":"` + strings.Repeat("x", 300) + `"}`
		return model.String(`{"Statement":[{"Action":"` + strings.Join(actions, `"},`+padding+`,{"Action":"`) + `"}]}`)
	}
	var shown strings.Builder
	for _, line := range templates.Diff(&model.Change{Action: model.Update, Properties: []model.PropertyChange{
		{Path: model.PathTo("Policy"), Before: policy("a", "s3:Get", "c"), After: policy("b", "iam:*", "d")},
	}}) {
		if line.Kind == templates.Added {
			shown.WriteString(line.Text)
		}
	}
	require.Contains(t, shown.String(), `"iam:*"`)
}
