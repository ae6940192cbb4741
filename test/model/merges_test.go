package model_test

import (
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

// reviewed is what the pull requests that are merged, and not yet applied in full, showed and decided.
type reviewed struct {
	reviews   []model.Review
	seen      sights
	decisions map[string]model.Decision
}

// review simulates a pull request, and merges it. Its apply is a step of its own, so the world can move between.
func (h *history) review() {
	h.say("a pull request")
	base := h.head()
	code, said := h.next()
	decision := pick(h.author.random, "", model.Revert, model.Revert)
	h.start(nil, func(p *process) {
		p.pullRequest = true
		simulation, decisions, err := simulateDeciding(p, engine.Request{Source: code.source(), Base: base.source()}, decision)
		if err != nil {
			return
		}
		p.do(func() {
			merged := &h.merged
			merged.seen = slices.Concat(merged.seen, h.show(code, simulation.Plan))
			for _, stack := range simulation.Stacks {
				merged.reviews = append(slices.Clip(merged.reviews), simulation.Review(stack.Name))
			}
			if decisions != nil {
				maps.Copy(decisions, merged.decisions)
				merged.decisions = decisions
			}
		})
	})
	h.run()
	h.push(code, said...)
}

// merge applies, with nobody watching, those stacks of the head whose plan the pull requests showed.
func (h *history) merge() {
	h.say("the merge is applied")
	code, merged := h.head(), h.merged
	h.start(h.draw(), func(p *process) {
		p.code, p.seen = code, merged.seen
		applied, _ := p.carryOut(job{
			simulate: func() (*engine.Simulation, error) {
				return p.engine.Simulate(p.ctx, engine.Request{Source: code.source(), AffectedOnly: true, Decisions: merged.decisions})
			},
			approve: func(simulation *engine.Simulation) func(*model.StackPlan) bool {
				return func(stack *model.StackPlan) bool {
					shown := len(model.Unreviewed(simulation.Review(stack.Name), merged.reviews)) == 0
					if !shown {
						h.fired["(stacks held as unreviewed)"]++
					}
					return shown
				}
			},
		})
		p.do(func() {
			if len(applied) == len(code.stacks) {
				h.merged = reviewed{}
			}
		})
	})
	h.run()
}

func (h *history) reviewAndMerge() {
	h.review()
	if h.author.oneIn(4) {
		h.meddle(h.author.random)
	}
	h.merge()
}
