package bot

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParseCommand starts far sooner without the rest of the package:
//
//	go test -fuzz . bot/parse.go bot/parse_fuzz_test.go
func FuzzParseCommand(f *testing.F) {
	for _, seed := range []string{"/absorb `a b`, c", "\ufeff\r\n /REVERT \"x\"\r\n", "/absrob", "> /patch", "```\n/apply", "/help\u00a0x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		got, found := parseCommand(comment)
		for _, disguise := range []string{"> ", "```\n", "    x", "Try "} {
			_, runs := parseCommand(disguise + comment)
			require.False(t, runs, disguise)
		}
		saved, _ := parseCommand(strings.ReplaceAll(comment, "\n", "\r\n"))
		require.Equal(t, got, saved, "line ends do not matter")
		if !found || got.mistyped {
			require.Empty(t, got.arguments)
			return
		}
		line, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(comment, "\ufeff")), "\n")
		words := strings.Fields(line)
		require.Equal(t, string(got.verb), strings.ToLower(words[0]))
		require.Equal(t, len(words) > 1, len(got.arguments) > 0, "no selector may vanish, since none means all")
	})
}
