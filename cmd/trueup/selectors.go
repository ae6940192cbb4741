package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// maxListed bounds the drift that an error about a selector lists.
const maxListed = 20

// selectors holds the values of --absorb and --revert.
type selectors struct {
	absorb, revert []string
}

func (s selectors) given() bool { return len(s.absorb)+len(s.revert) > 0 }

// narrowness orders selectors. Of two that name one change, the narrower decides it.
type narrowness int

const (
	everything narrowness = iota
	oneResource
	oneChange
)

func narrownessOf(selector string, drift model.Drift) narrowness {
	switch {
	case strings.EqualFold(selector, drift.ID):
		return oneChange
	case selector == "all", strings.EqualFold(selector, "all") && selector != drift.Address.Label:
		return everything
	}
	return oneResource
}

// claim is a selector's hold on one change.
type claim struct {
	id         string
	narrowness narrowness
}

// selection is a selector with the flag that it was given to.
type selection struct {
	decision model.Decision
	selector string
}

func (s selection) String() string { return "--" + string(s.decision) + " " + shellWord(s.selector) }

func (s selectors) selections() []selection {
	as := func(decision model.Decision) func(string) selection {
		return func(selector string) selection { return selection{decision, strings.TrimSpace(selector)} }
	}
	return slices.Concat(mapped(s.absorb, as(model.Absorb)), mapped(s.revert, as(model.Revert)))
}

// resolve returns the decisions by drift id. The order of the flags does not matter.
func (s selectors) resolve(drift []model.Drift) (map[string]model.Decision, error) {
	claims := map[claim]selection{}
	var problems model.Problems
	for _, given := range s.selections() {
		chosen, err := model.Select(drift, given.selector)
		if err != nil {
			problems = append(problems, model.Problem{Message: "--" + string(given.decision) + ": " + err.Error(), Advice: whatThereIs(drift)})
		} else if err := given.stake(claims, chosen); err != nil {
			problems = append(problems, model.Problem{Message: err.Error()})
		}
	}
	decisions := map[string]model.Decision{}
	for _, d := range drift {
		for level := everything; level <= oneChange; level++ {
			if given, ok := claims[claim{d.ID, level}]; ok {
				decisions[d.ID] = given.decision
			}
		}
	}
	return decisions, problems.Err()
}

func (s selection) stake(claims map[claim]selection, chosen []model.Drift) error {
	if s.decision == model.Revert && len(chosen) > 0 && narrownessOf(s.selector, chosen[0]) != everything &&
		!slices.ContainsFunc(chosen, func(d model.Drift) bool { return !d.InCode }) {
		return errors.New(s.String() + ": the code already has this change, so take it out of the code to undo it")
	}
	for _, d := range chosen {
		key := claim{d.ID, narrownessOf(s.selector, d)}
		if other, ok := claims[key]; ok && other.decision != s.decision {
			return fmt.Errorf("%s and %s contradict each other: drop one (or its variable), or name single changes by id", other, s)
		}
		claims[key] = s
	}
	return nil
}

func whatThereIs(drift []model.Drift) string {
	if len(drift) == 0 {
		return "There is no drift in the declared stacks."
	}
	lines := []string{`Give an id, an address, a label or "all". The drift is:`}
	for _, d := range drift[:min(len(drift), maxListed)] {
		lines = append(lines, fmt.Sprintf("  %s  %s\n      %s", d.ID, d.Address, whatDrifted(d)))
	}
	if rest := len(drift) - maxListed; rest > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, which `trueup simulate` lists", rest))
	}
	return strings.Join(lines, "\n")
}
