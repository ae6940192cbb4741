package templates_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func handMade(text func(string) string) []model.Drift {
	changed := func(id, label string, path model.Path, was, is string, decision model.Decision) model.Drift {
		return model.Drift{
			ID: id, Address: at("website", "File", text(label)), Kind: model.Changed, Path: path,
			Recorded: model.String(text(was)), Live: model.String(text(is)), Decision: decision,
		}
	}
	return []model.Drift{
		changed("3f9a1c20", "settings", variable("LOG_LEVEL"), "warn", "error", model.Absorb),
		changed("b71e04d5", "robots", model.PathTo("Content"), "Allow: /", "Disallow: /", model.Revert),
		{ID: "0c44e9a7", Address: at("website", "File", text("notice")), Kind: model.Vanished},
	}
}

// As scenes, these are compared with golden files and tried with awkward text.
func init() {
	maps.Copy(scenes, map[string]func(func(string) string) (templates.Report, error){
		"drift-pull": func(text func(string) string) (templates.Report, error) {
			drift := handMade(text)
			_, body, err := templates.DriftPull(templates.DriftPullView{
				Stack: text("website"), Drift: drift, Edited: true,
				Manual: []model.Guidance{{
					Address: drift[2].Address, Position: model.Position{File: text("main.pkl"), Line: 31},
					Reason: text("Another resource refers to it."), Instruction: text("Take out this declaration and what uses it."),
					Snippet: text(`new fs.File { label = "notice" }`),
				}},
			})
			return templates.Report{Comment: body}, err
		},
		"status": func(text func(string) string) (templates.Report, error) {
			applied := &model.Run{Origin: model.Origin{Commit: head}}
			_, body, err := templates.Status(templates.StatusView{
				Checked: time.Date(2026, 3, 4, 5, 0, 0, 0, time.UTC),
				Stacks: []templates.StackStatus{
					{Name: text("data"), Applied: applied, Failed: true, Failure: text("There are no credentials.")},
					{Name: text("network"), Applied: applied, Checked: true},
					{Name: text("website"), Applied: applied, Held: true, Checked: true, Drifted: 3},
				},
			})
			return templates.Report{Comment: body}, err
		},
		"status-restored": func(text func(string) string) (templates.Report, error) {
			body, err := templates.Restored(handMade(text), &model.StackOutcome{
				Name: text("website"), Result: model.Failed, Failures: []model.Failure{{Message: text("The disk is full.")}},
			})
			return templates.Report{Comment: body}, err
		},
	})
}

func TestALongDriftPullRequestFits(t *testing.T) {
	drift := many(10_000, func(label string) model.Drift {
		return model.Drift{ID: label, Address: at("website", "File", label), Kind: model.Vanished, Decision: model.Absorb}
	})
	title, body, err := templates.DriftPull(templates.DriftPullView{Stack: "fixes #1 @everyone", Drift: drift})
	require.NoError(t, err)
	require.Equal(t, "Settle drift in fixes--1--everyone", title)
	require.LessOrEqual(t, len(body), 65536-templates.MarkerRoom)
	require.Contains(t, body, "more changes")
	require.Contains(t, body, "keeps 10,000 changes")
}
