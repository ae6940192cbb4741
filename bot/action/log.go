package action

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
)

// Log returns a logger whose lines are for people: "warning: trying again (flow: merge, error: ...)".
func (r *Runner) Log() *slog.Logger { return slog.New(logLines{runner: r}) }

type logLines struct {
	runner *Runner
	attrs  []slog.Attr
}

func (logLines) Enabled(_ context.Context, at slog.Level) bool { return at >= slog.LevelInfo }

func (l logLines) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logLines{l.runner, slices.Concat(l.attrs, attrs)}
}

func (l logLines) WithGroup(string) slog.Handler { return l }

func (l logLines) Handle(_ context.Context, record slog.Record) error {
	var details []string
	for _, attr := range slices.AppendSeq(slices.Clone(l.attrs), record.Attrs) {
		// A job has one repository.
		if value := attr.Value.Resolve().String(); value != "" && attr.Key != "repository" {
			details = append(details, attr.Key+": "+value)
		}
	}
	line := record.Message
	if len(details) > 0 {
		line = fmt.Sprintf("%s (%s)", line, strings.Join(details, ", "))
	}
	switch {
	case record.Level >= slog.LevelError:
		line = "error: " + line
	case record.Level >= slog.LevelWarn:
		line = "warning: " + line
	}
	l.runner.say(line)
	return nil
}
