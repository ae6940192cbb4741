package main

import (
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// survey is the result of `trueup drift`.
func (s *screen) survey(found *model.Plan, apply applyLine) {
	if found.NoStateAt != "" {
		s.line(alarm.of("No state was found at ", found.NoStateAt))
	}
	for _, stack := range found.Stacks {
		if len(stack.Drift) == 0 {
			continue
		}
		s.line(bold.of("Stack ", stack.Name), plain.of(": ", counted(len(stack.Drift), "change"), " outside the code"))
		s.line()
		for _, drift := range stack.Drift {
			s.oneDrift(drift, span{})
			s.waysOut("      ", apply, drift.ID)
			s.line()
		}
	}
	s.warnings(found.Warnings)
	switch count := len(found.Drift()); {
	case len(found.Stacks) == 0:
		s.line(plain.of("No stacks are recorded, so nothing was checked."))
	case count == 0:
		s.line(green.of("No drift in ", counted(len(found.Stacks), "stack"), "."))
	default:
		s.line(bold.of("Drift: ", counted(count, "change"), "."), plain.of(" A stack is applied once all its drift is decided."))
		s.line(plain.of("In a terminal, apply asks about each change that no flag decides."))
	}
}

func (s *screen) waysOut(indent string, apply applyLine, selector string) {
	s.line(faint.of(indent, "keep the change: "), plain.of(apply.deciding(model.Absorb, selector)))
	s.line(faint.of(indent, "undo the change: "), plain.of(apply.deciding(model.Revert, selector)))
}

// advice says how to decide the drift that stops a plan.
func (s *screen) advice(open []model.Drift, apply applyLine) {
	if len(open) == 1 {
		s.waysOut("  ", apply, open[0].ID)
	} else {
		s.waysOut("  ", apply, "ID")
		s.line(plain.of(`ID is an id above, an address, a label or "all". Repeat and mix the two flags.`))
	}
	s.line(plain.of("In a terminal, apply without --yes asks. --force reverts all that is undecided."))
}

func (s *screen) drift(drifts []model.Drift) {
	if len(drifts) == 0 {
		return
	}
	s.line(alert.of("  Changed outside the code:"))
	for _, drift := range drifts {
		s.oneDrift(drift, fate(drift))
	}
	s.line()
}

func (s *screen) oneDrift(drift model.Drift, remark span) {
	s.line(alert.of("  ! "), bold.of(drift.Address.String()), faint.of("  ", drift.ID), remark)
	s.line(plain.of("      ", whatDrifted(drift)))
}

func whatDrifted(drift model.Drift) string {
	recorded, live := templates.Contrast(drift.Recorded, drift.Live)
	text := drift.Path.String() + ": " + recorded + " → " + live
	switch {
	case drift.Kind == model.Vanished:
		return "it was deleted"
	case drift.Kind == model.Appeared:
		return "a patch created it, and a revert deletes it"
	case drift.Kind == model.StaleCode && len(drift.Path) > 0:
		return text + ", absorbed, but this code has the old value"
	case drift.Kind == model.StaleCode && drift.Recorded != nil:
		return "its deletion was absorbed, but this code still declares it"
	case drift.Kind == model.StaleCode:
		return "it was absorbed, but this code lacks it, and a revert deletes it"
	case drift.Patched:
		return text + ", by a patch"
	}
	return text
}

func fate(drift model.Drift) span {
	switch {
	case drift.Decision == model.Revert:
		return red.of("  (to revert)")
	case drift.InCode:
		return cyan.of("  (kept: the code matches)")
	case drift.Decision == model.Absorb:
		return cyan.of("  (to absorb)")
	}
	return yellow.of("  (undecided)")
}
