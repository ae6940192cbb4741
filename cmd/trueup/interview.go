package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// interview asks a person at a terminal about drift, once for each value.
type interview struct {
	screen *screen
	// answered holds drift ids, those that were skipped included.
	answered map[string]bool
}

// decide asks about the drift that is still open, and adds the answers to decisions. It reports whether there are any.
func (i *interview) decide(ctx context.Context, drift []model.Drift, decisions map[string]model.Decision) (bool, error) {
	open := slices.DeleteFunc(undecided(drift), func(d model.Drift) bool { return i.answered[d.ID] })
	if len(open) == 0 {
		return false, nil
	}
	if len(i.answered) == 0 {
		i.introduce(len(open))
	} else {
		i.screen.line(alert.of("This has changed since you were asked:"))
	}
	var given answer
	decided := false
	for n, d := range open {
		if !given.forTheRest {
			i.screen.line()
			i.screen.oneDrift(d, span{})
			var err error
			if given, err = i.ask(ctx, n+1, len(open)); err != nil {
				return false, err
			}
		}
		i.answered[d.ID] = true
		if given.decision != "" {
			decisions[d.ID], decided = given.decision, true
		}
	}
	i.screen.line()
	return decided, i.screen.flush()
}

func (i *interview) introduce(count int) {
	s := i.screen
	s.line(alert.of(counted(count, "change"), " outside the code."), plain.of(" Nothing happens until you confirm the plan."))
	s.line(bold.of("  a  absorb  "), plain.of("keep the change, and edit the code to match"))
	s.line(bold.of("  r  revert  "), plain.of("undo the change"))
	s.line(bold.of("  s  skip    "), plain.of("decide later, and leave its whole stack alone"))
	if count > 1 {
		s.line(plain.of(`Add "all", as in "a all", to answer for all that remain.`))
	}
}

func (i *interview) ask(ctx context.Context, number, count int) (answer, error) {
	for {
		i.screen.write(bold.of(fmt.Sprintf("  (%d/%d) Absorb, revert or skip?", number, count)), plain.of(" [a/r/s] "))
		line, err := readAnswer(ctx, i.screen)
		if err != nil {
			return answer{}, err
		}
		if given, ok := parseAnswer(line); ok {
			return given, nil
		}
		i.screen.line(yellow.of(`  Type a, r or s, with "all" after it for all that remain.`))
	}
}

// answer has no decision for a skip.
type answer struct {
	decision   model.Decision
	forTheRest bool
}

func parseAnswer(line string) (answer, bool) {
	word, forTheRest := strings.CutSuffix(strings.Join(strings.Fields(line), " "), " all")
	switch word {
	case "a", "absorb":
		return answer{model.Absorb, forTheRest}, true
	case "r", "revert":
		return answer{model.Revert, forTheRest}, true
	case "s", "skip":
		return answer{forTheRest: forTheRest}, true
	}
	return answer{}, false
}
