package bot

import (
	"context"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// Stacks that follow others are applied in waves. Each wave is a pass of its own, with the newest head, its rules and
// fresh reads, so going on after a wave and after a kill are the same thing.

// waves is what the earlier waves have applied, kept so that one report can tell of them all.
type waves struct {
	Applied  []appliedStack  `json:"applied,omitempty"`
	Warnings []model.Warning `json:"warnings,omitempty"`
}

type appliedStack struct {
	Name    string       `json:"name"`
	Commit  string       `json:"commit"`
	Done    model.Counts `json:"done"`
	Threads []int        `json:"threads,omitempty"`
}

// endWave reports, unless all went well and more stacks can now go: followers, or approved ones that are left. It says
// whether they can.
func (p *pass) endWave(ctx context.Context, held []templates.Hold, left bool) (again bool, err error) {
	again = left
	succeeded := map[string]bool{}
	for _, outcome := range p.outcomes.Stacks {
		succeeded[outcome.Name] = outcome.Result == model.Succeeded
	}
	var waiting []templates.Hold
	for _, hold := range held {
		hold.Behind = slices.DeleteFunc(hold.Behind, func(name string) bool { return succeeded[name] })
		if hold.Reason == templates.InLine && len(hold.Behind) == 0 {
			again = true
		} else {
			waiting = append(waiting, hold)
		}
	}
	if !again || !p.outcomes.Succeeded() {
		// A failure is reported at once, whatever other lines have left to do.
		return again, p.reportPlan(ctx, waiting, !again)
	}
	for _, outcome := range p.outcomes.Stacks {
		applied := appliedStack{Name: outcome.Name, Commit: p.Commit, Done: outcome.Done}
		for _, thread := range p.Stacks[outcome.Name].Threads {
			applied.Threads = append(applied.Threads, thread.Number)
		}
		p.Waves.Applied = append(p.Waves.Applied, applied)
		delete(p.Stacks, outcome.Name)
	}
	p.Waves.Warnings = append(p.Waves.Warnings, p.outcomes.Warnings...)
	return true, p.save(ctx)
}

// has reports whether an earlier wave has applied a stack from a commit.
func (w waves) has(name, commit string) bool {
	return slices.ContainsFunc(w.Applied, func(a appliedStack) bool { return a.Name == name && a.Commit == commit })
}

// recallWaves takes what the earlier waves did out of the ledger, and puts it before this pass's outcomes.
func (p *pass) recallWaves(news bulletins) {
	var earlier []*model.StackOutcome
	for _, applied := range p.Waves.Applied {
		outcome := &model.StackOutcome{Name: applied.Name, Result: model.Succeeded, Done: applied.Done}
		earlier = append(earlier, outcome)
		for _, thread := range applied.Threads {
			news.to(thread).outcomes = append(news.to(thread).outcomes, outcome)
		}
	}
	p.outcomes = model.Outcome{Stacks: append(earlier, p.outcomes.Stacks...), Warnings: append(p.Waves.Warnings, p.outcomes.Warnings...)}
	p.Waves = waves{}
}
