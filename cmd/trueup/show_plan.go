package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

// look is how an action is shown: in a plan, while it runs and when it is done.
type look struct {
	sign        string
	style       style
	doing, done string
}

var looks = map[model.Action]look{
	model.Create:  {"+", green, "creating", "created"},
	model.Update:  {"~", yellow, "updating", "updated"},
	model.Replace: {"±", alarm, "replacing", "replaced"},
	model.Delete:  {"-", alarm, "deleting", "deleted"},
	model.Adopt:   {"=", cyan, "adopting", "adopted"},
	model.Rename:  {">", cyan, "renaming", "renamed"},
}

var lineStyles = map[templates.LineKind]style{
	templates.Added: green, templates.Removed: red, templates.Changed: yellow, templates.Note: faint,
}

// plan ends with what is destroyed, since the end is what stays in view, right above the prompt.
func (s *screen) plan(plan *proposal, apply applyLine) {
	if plan.NoStateAt != "" {
		s.line(alarm.of("No state was found at ", plan.NoStateAt))
		s.line(plain.of("If that is a typo, applying would create everything a second time."))
		s.line()
	}
	for _, stack := range plan.Stacks {
		if stack.Pending || len(stack.Drift) > 0 {
			s.stack(stack)
		}
	}
	s.edit(plan.edit)
	s.warnings(plan.Warnings)
	s.destruction(plan.Changes())
	s.summary(plan.Plan, apply)
}

func (s *screen) stack(stack *model.StackPlan) {
	todo := tallyOf(stack)
	counts := todo.String()
	if todo.empty() && stack.Pending && !stack.Blocked {
		counts = "only trueup's records change"
	}
	if stack.Unchanged > 0 {
		counts += fmt.Sprintf(", %d unchanged", stack.Unchanged)
	}
	s.line(bold.of("Stack ", stack.Name), plain.of(": ", counts))
	if stack.Unfinished != nil {
		s.line(yellow.of("  Its last apply did not finish. This plan includes what is left to do."))
	}
	s.line()
	s.drift(stack.Drift)
	for _, change := range stack.Changes {
		s.change(change)
	}
}

func (s *screen) change(change *model.Change) {
	s.line(heading("  ", change)...)
	if cause := templates.Cause(change); cause != "" {
		s.line(bold.of("      why: ", cause))
	}
	for _, line := range templates.Diff(change) {
		s.line(lineStyles[line.Kind].of("      ", line.String()))
	}
	s.line()
}

func heading(indent string, change *model.Change) []span {
	look := looks[change.Action]
	return []span{look.style.of(indent, look.sign, " ", string(change.Action), " "), bold.of(change.Address.String())}
}

func (s *screen) warnings(warnings []model.Warning) {
	for _, warning := range warnings {
		text := model.Problem{Address: warning.Address, Message: warning.Message}.String()
		if warning.Address.IsZero() && warning.Stack != "" {
			text = warning.Stack + ": " + text
		}
		s.paragraph(alert.of("Warning: "), "  ", text)
	}
	if len(warnings) > 0 {
		s.line()
	}
}

func (s *screen) destruction(changes []*model.Change) {
	cascades := templates.Cascades(changes)
	if len(cascades) == 0 {
		return
	}
	destroyed := func(indent string, change *model.Change) {
		s.line(append(heading(indent, change), plain.of(": ", templates.Cause(change)))...)
	}
	s.line(alarm.of("This plan destroys:"))
	for _, cascade := range cascades {
		destroyed("  ", cascade.Root)
		for _, dependent := range cascade.Dependents {
			destroyed("    ", dependent)
		}
	}
	s.line()
}

func (s *screen) summary(plan *model.Plan, apply applyLine) {
	switch counts := tallyOf(plan.Stacks...); {
	case counts.empty() && !plan.Blocked():
		s.line(green.of("No changes."))
	case plan.Mode == model.PatchMode:
		s.line(bold.of("Patch: ", counts.String(), "."), plain.of(" The next reconcile will show it as drift."))
	default:
		s.line(bold.of("Plan: ", counts.String(), "."))
	}
	if plan.Blocked() {
		s.line(alert.of("Drift stops ", stacksWhere(plan, func(stack *model.StackPlan) bool { return stack.Blocked }), "."))
		s.advice(undecided(plan.Drift()), apply)
	}
}

func (s *screen) stopped(plan *model.Plan, applied []string) {
	s.line(alarm.of("Not applied: "), plain.of(stacksWhere(plan, func(stack *model.StackPlan) bool {
		return (stack.Pending || stack.Blocked) && !slices.Contains(applied, stack.Name)
	}), ", until the drift is decided."))
}

func stacksWhere(plan *model.Plan, match func(*model.StackPlan) bool) string {
	var names []string
	for _, stack := range plan.Stacks {
		if match(stack) {
			names = append(names, stack.Name)
		}
	}
	if len(names) == 1 {
		return "stack " + names[0]
	}
	return "stacks " + strings.Join(names, ", ")
}
