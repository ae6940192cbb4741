package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBadCodeGivesAClearErrorAndChangesNothing(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.txt")
	require.NoError(t, os.WriteFile(outside, []byte("not for Pkl"), 0o600))
	holding := func(expression string) string {
		return `new fs.File { label = "x"; name = "x"; content = ` + expression + ` }`
	}

	for name, test := range map[string]struct {
		code  string
		flags []string
		want  []string
	}{
		"Pkl error": {code: holding("nowhere"), want: []string{`main\.pkl:8`, "nowhere"}},
		"cycle": {
			code: `local a: fs.Directory = new { label = "hen"; name = "a"; directory = b.res.path }
  local b: fs.Directory = new { label = "egg"; name = "b"; directory = a.res.path }
  a; b`,
			want: []string{"cycle", "hen", "egg"},
		},
		"dangling reference": {
			code: holding(`new fs.Directory { label = "ghost"; name = "g" }.res.path`),
			want: []string{`main\.pkl`, "ghost"},
		},
		"duplicate label": {
			code: file("twin", "1") + "\n" + `new fs.File { label = "twin"; name = "other"; content = "2" }`,
			want: []string{`main\.pkl`, "twin"},
		},
		"duplicate key": {code: envFile("PORT=1", "PORT=2"), want: []string{`main\.pkl`, "PORT"}},
		"endless evaluation": {
			code:  holding(`IntSeq(0, 9000000000000000).fold(0, (sum, n) -> sum.xor(n)).toString()`),
			flags: []string{"--eval-timeout", "1s"},
			want:  []string{"1s"},
		},
		"read outside the project": {
			code: holding(`read(` + strconv.Quote("file://"+outside) + `).text`),
			want: []string{`main\.pkl:8`, `outside\.txt`},
		},
		"read through a link":     {code: holding(`read("link.txt").text`), want: []string{`link\.txt`}},
		"read of the environment": {code: holding(`read("env:HOME")`), want: []string{`main\.pkl:8`, "env:HOME"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			require.NoError(t, os.Symlink(outside, p.Path("link.txt")))
			p.declare(file("precious", "1"))
			p.apply()
			p.declare(test.code)
			before := p.tree()

			result := p.Run(append([]string{"apply", "--yes"}, test.flags...)...)
			require.Equal(t, 1, result.Status, result)
			require.Empty(t, result.Stdout)
			require.NotContains(t, result.Stderr, "not for Pkl")
			problems := p.json(append([]string{"simulate"}, test.flags...)...).Errors
			for _, want := range test.want {
				require.Regexp(t, want, result.Stderr)
				require.Regexp(t, want, problems.Error())
			}
			require.Equal(t, before, p.tree())
		})
	}
}

func TestBadArguments(t *testing.T) {
	p := newProject(t)
	p.Write("folder/notes.txt", "")
	elsewhere := filepath.Join(t.TempDir(), "main.pkl")
	require.NoError(t, os.WriteFile(elsewhere, []byte(forma("app")), 0o600))

	for want, args := range map[string][]string{
		"no forma was found":        {"simulate"},
		"missing.pkl: no such file": {"simulate", "missing.pkl"},
		"folder is a folder":        {"simulate", "folder"},
		"a folder that holds both":  {"simulate", "folder/notes.txt", elsewhere},
		"write reconcile or patch":  {"apply", "--mode", "merge"},
		"unknown flag: --yess":      {"apply", "--yess"},
		"unknown command":           {"simulat"},
	} {
		require.ErrorContains(t, p.json(args...).Errors, want)
	}
	require.False(t, p.Exists(".trueup"))
}
