package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakegithub"
)

// requireNothingLeft makes the test fail if the demo leaves a temporary file behind.
func requireNothingLeft(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Cleanup(func() {
		left, err := os.ReadDir(temporary)
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestTheDemoRuns(t *testing.T) {
	requireNothingLeft(t)
	var out strings.Builder
	err := run(t.Context(), &out, story)
	require.NoError(t, err, out.String())
	for _, shown := range []string{"[!CAUTION]", "Applied", "- maintenance.txt", "+ public/index.html", "+LOG_LEVEL=warn", `value = "error"`} {
		assert.Contains(t, out.String(), shown)
	}
}

func TestAFalseClaimFailsTheDemo(t *testing.T) {
	requireNothingLeft(t)
	claim := step{"Claim", func(d *demo) { d.expectDisk(fakegithub.Files{"missing.txt": ""}) }}
	require.ErrorContains(t, run(t.Context(), io.Discard, []step{story[0], claim}), "missing.txt")
}
