package local

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// awkwardValues returns keys and values in turn, in order of key.
func awkwardValues() []string {
	pieces := []string{"'", `"`, `\`, "\n", "\r", "\t", " ", "#", "$", "$A", "$(echo x)", "`", "~", "=", ";", "!", "*", "n", "é", "B=1"}
	random := rand.New(rand.NewPCG(1, 2))
	var pairs []string
	for i := range 2000 {
		var value strings.Builder
		for range random.IntN(7) {
			value.WriteString(pieces[random.IntN(len(pieces))])
		}
		pairs = append(pairs, fmt.Sprintf("V%04d", i), value.String())
	}
	return pairs
}

func TestValuesRoundTrip(t *testing.T) {
	want := variables(awkwardValues()...)
	for _, current := range []string{"", "# Windows\r\n", "\ufeff# a\r\nV0001=x", "V0002= # note\nV0003 = 'a\r\nb' \r\n"} {
		text, err := encodeEnv(model.Object{"Variables": want}, current)
		require.NoError(t, err)
		got, err := decodeEnv(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAShellLoadsValuesAsText(t *testing.T) {
	f := newFixture(t)
	pairs := awkwardValues()
	_, err := f.create(envSchema, object("Name", ".env").With("Variables", variables(pairs...)))
	require.NoError(t, err)

	script, want := `. ./.env; printf '%s\0'`, ""
	for i := 0; i < len(pairs); i += 2 {
		script += ` "$` + pairs[i] + `"`
		want += pairs[i+1] + "\x00"
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	shell.Dir = f.root
	got, err := shell.CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, strings.Split(want, "\x00"), strings.Split(string(got), "\x00"))
}

func TestHandEditsAreRead(t *testing.T) {
	for text, want := range map[string]model.List{
		"": variables(),
		"\ufeff# note\r\n\r\n  export A = one two  # why\r\nB=": variables("A", "one two", "B", ""),
		"A='x\r\ny'\r\n":       variables("A", "x\ny"),
		`A="a\nb\q\"" # note`:  variables("A", "a\nb\\q\""),
		`A='it'\''s'`:          variables("A", "it's"),
		"A=#x\nB= #x\nC=a#b\n": variables("A", "#x", "B", "", "C", "a#b"),
		"A=1\nA=2\n":           variables("A", "2"),
		"export=${HOME}/x\n":   variables("export", "${HOME}/x"),
	} {
		got, err := decodeEnv(text)
		require.NoError(t, err, "%q", text)
		assert.Equal(t, want, got, "%q", text)

		same, err := encodeEnv(model.Object{"Variables": want}, text)
		require.NoError(t, err)
		assert.Equal(t, text, same)
	}
}

func TestUpdateKeepsOtherLines(t *testing.T) {
	f := newFixture(t)
	f.write(".env", "\ufeff# database\r\nexport HOST=old  # primary\r\n\r\nGONE=1\r\nGONE=2\r\nPORT=\"5432\"")
	_, err := f.update(envSchema, ".env", model.Object{"Variables": variables("NEW", "a b", "PORT", "5432", "HOST", "new")})
	require.NoError(t, err)
	assert.Equal(t, "\ufeff# database\r\nexport HOST=new  # primary\r\n\r\nPORT=\"5432\"\r\nNEW='a b'\r\n", f.text(".env"))
}

func TestUnreadableLineIsNamedByNumberOnly(t *testing.T) {
	f := newFixture(t)
	for line, want := range map[string]string{
		"hunter2":           "expected KEY=value",
		"1B=hunter2":        "expected KEY=value",
		"B='hunter2\nC=1":   "the quote is never closed",
		`B="a"hunter2`:      "only a comment",
		"B=hunter2\rC=1\r1": "a carriage return",
		"B=hunter2\x00":     "a NUL character",
	} {
		f.write(".env", "A='one\ntwo'\n"+line+"\n")
		_, err := f.read(envSchema, ".env")
		expectError(t, err, resource.Failed, `".env": line 3: `+want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
