package templates_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestCommentsMatchTheGoldenFiles(t *testing.T) {
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			report, err := scene(asIs)
			require.NoError(t, err)
			path := filepath.Join("testdata", name+".md")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(report.Comment+"\n"), 0o600))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), report.Comment+"\n")
			assert.NotContains(t, report.Comment, "hunter2")
		})
	}
}

func TestACheckSplitsTheCommentIntoOverviewAndDetails(t *testing.T) {
	report, err := scenes["simulation"](asIs)
	require.NoError(t, err)
	assert.Equal(t, "1 to delete, 4 to replace, 1 to create, 2 to update", report.Title)
	assert.Contains(t, report.Summary, "[!CAUTION]")
	assert.NotContains(t, report.Summary, "<details")
	assert.Contains(t, report.Text, "```diff")
	assert.Contains(t, report.Comment, report.Text)
}

func TestAnErrorJoinedToProblemsIsShownToo(t *testing.T) {
	fault := errors.Join(model.Problems{{Message: "It is declared twice."}}, errors.New("opening state: access denied"))
	report, err := templates.Failure(templates.FailureView{Commit: head, Err: fault})
	require.NoError(t, err)
	assert.Contains(t, report.Summary, "It is declared twice.\n\n```text\nopening state: access denied\n```")
}
