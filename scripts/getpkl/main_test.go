package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const program = "the program"

// With no npm build, a fall back to npm shows as an error and reaches no registry.
var testPlatform = platform{apple: build{name: "pkl-test", sum: fmt.Sprintf("%x", sha256.Sum256([]byte(program)))}}

func release(t *testing.T, asset, body string) string {
	mux := http.NewServeMux()
	mux.Handle("/"+asset, http.RedirectHandler("/storage", http.StatusFound))
	mux.HandleFunc("/storage", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestInstallsTheRelease(t *testing.T) {
	file := filepath.Join(t.TempDir(), "my project", "bin", "pkl")
	require.NoError(t, testPlatform.fetch(t.Context(), "auto", release(t, "pkl-test", program), file))

	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, program, string(saved))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o755), info.Mode())
}

func TestFailureLeavesNoFile(t *testing.T) {
	for name, test := range map[string]struct{ source, asset, body, want string }{
		"a wrong sum does not fall back": {"auto", "pkl-test", "tampered", "wrong SHA-256 sum"},
		"a missing release falls back":   {"auto", "other", program, "no npm build"},
		"apple does not fall back":       {"apple", "other", program, "404 Not Found"},
		"npm skips the release":          {"npm", "pkl-test", program, "no npm build"},
		"an unknown source":              {"brew", "pkl-test", program, `unknown source "brew"`},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			err := testPlatform.fetch(t.Context(), test.source, release(t, test.asset, test.body), filepath.Join(folder, "pkl"))
			require.ErrorContains(t, err, test.want)
			left, err := os.ReadDir(folder)
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}

func TestEachPlatformIsPinnedToOneVersion(t *testing.T) {
	for _, name := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"} {
		builds, ok := pinned(name)
		require.True(t, ok, name)
		assert.Regexp(t, "^[0-9a-f]{64}$", builds.apple.sum)
		assert.Equal(t, npmBuilds["linux/amd64"].version, builds.apple.version)
	}
	_, ok := pinned("windows/amd64")
	assert.False(t, ok)
}
