package state

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestURLs(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for text, want := range map[string]string{
		".trueup/state":                     "file://" + dir + "/.trueup/state",
		"50% of #1?":                        "file://" + dir + "/50% of #1?",
		"file://./state":                    "file://" + dir + "/state",
		"file:///var/my%20state/":           "file:///var/my state",
		" S3://bucket/team/?region=x\r\n":   "s3://bucket/team",
		"gs://bucket?prefix=team/":          "gs://bucket/team",
		"azblob://bucket/a?prefix=b&sig=pw": "azblob://bucket/a/b",
	} {
		parsed, err := parsePlace(text, "")
		require.NoError(t, err)
		assert.Equal(t, want, parsed.String())
	}
	for text, want := range map[string]string{
		"":                     "is empty",
		"s3://":                "names no bucket",
		"file://":              "write file:///path",
		"https://bucket":       "use a path, file, s3",
		"s3://key:pw@bucket":   "holds credentials",
		"s3://key:pw/x@bucket": "malformed",
		"mem://bucket/a/../..": `holds ".."`,
	} {
		_, err := Open(t.Context(), text, Options{})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "pw")
	}
}

func TestEscapedTextIsOneSafeSegment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
		segment := escape(text)
		require.Regexp(t, `^[a-z0-9_~-]{1,120}$`, segment)
		back, whole := unescape(segment)
		require.Equal(t, !strings.Contains(segment, "~"), whole)
		require.True(t, !whole || back == text)
	})
}

func TestLocalStateIsPrivateAndHiddenFromGit(t *testing.T) {
	project := t.TempDir()
	git := func(args ...string) string {
		output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", project}, args...)...).Output()
		require.NoError(t, err)
		return string(output)
	}
	git("init")
	require.NoError(t, os.WriteFile(filepath.Join(project, "main.pkl"), nil, 0o600))
	for _, url := range []string{filepath.Join(project, ".trueup", "state"), project} {
		s := open(t, url, Options{})
		apply(t, s, "net", puts("net", 8)...)
		begin(t, s, "app")
		require.NoError(t, PutNote(t.Context(), s, 1, "note"))
		keyring(t, url, Options{})
	}
	assert.Equal(t, "?? main.pkl\n", git("status", "--porcelain"))
	require.NoError(t, filepath.Walk(filepath.Join(project, ".trueup"), func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return nil
	}))
}

func TestStrayFilesAreIgnored(t *testing.T) {
	url := fileURL(t)
	s := open(t, url, Options{})
	apply(t, s, "net")
	require.NoError(t, os.MkdirAll(filepath.Join(url, "stacks/empty/99999999"), 0o700))
	for _, name := range []string{"stacks/.DS_Store", "stacks/README", "stacks/net/99999999/.draft-1", "stacks/net/99999999/96-3.entry.bak"} {
		require.NoError(t, os.WriteFile(filepath.Join(url, name), nil, 0o600))
	}
	contents, err := s.Load(t.Context())
	require.NoError(t, err)
	require.Len(t, contents.Stacks, 1)
	assert.EqualValues(t, 2, contents.Stacks["net"].Position)
}

func TestAFileInPlaceOfTheFolderIsNotEmptyState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, err := open(t, path, Options{}).Load(t.Context())
	require.ErrorContains(t, err, "not a directory")
}
