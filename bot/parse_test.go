package bot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	for comment, want := range map[string]command{
		"/apply":                         {applyVerb, []string{}},
		"\r\n  /Apply \t Web  db \r\n":   {applyVerb, []string{"Web", "db"}},
		"\ufeff/SIMULATE\r\nplease":      {simulateVerb, []string{}},
		"/apply\u00a0web\n\n> /apply db": {applyVerb, []string{"web"}},
		"/help\n":                        {helpVerb, []string{}},
	} {
		got, found := parseCommand(comment)
		assert.True(t, found, comment)
		assert.Equal(t, want, got, comment)
	}
}

func TestTalkOfACommandIsNone(t *testing.T) {
	for _, comment := range []string{
		"", " \r\n", "> /apply", "> quoted\n/apply", "```\n/apply\n```", "~~~sh\n/apply", "`/apply`", "<!--\n/apply\n-->",
		"    /apply", "\t/apply", "do not /apply yet", "/applying", "/apply?", "/lgtm", "Next step:\n/apply",
	} {
		_, found := parseCommand(comment)
		assert.False(t, found, comment)
	}
}

func TestWindowForgetsOnlyWhatCannotComeBack(t *testing.T) {
	start := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	var w window
	w.advance(start)
	w.see(1, start)
	assert.False(t, w.isNew(1, start))
	assert.True(t, w.isNew(2, start.Add(-time.Minute)), "an item that was listed late")

	w.advance(start.Add(time.Hour))
	w.advance(start)
	assert.Empty(t, w.Seen)
	assert.False(t, w.isNew(1, start), "even after the clock was put back")
}
