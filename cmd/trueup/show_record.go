package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
)

func (s *screen) record(r engine.Recorded) {
	record := r.Newest()
	fact := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				s.line(faint.of(fmt.Sprintf("  %-12s", name)), plain.of(value))
				name = ""
			}
		}
	}
	s.line(bold.of(r.Address.String()))
	fact("id", record.NativeID)
	if r.Target != nil {
		fact("target", fmt.Sprintf("%s: %s %s", r.Target.Label, r.Target.Plugin, model.Display(r.Target.Config)))
	}
	fact("status", statusOf(r)...)
	if !record.Former.IsZero() && !record.Leftover {
		fact("formerly", record.Former.String())
	}
	fact("options", optionsOf(record.Options)...)
	fact("uses", mapped(r.Uses, model.Address.String)...)
	fact("used by", mapped(r.UsedBy, model.Address.String)...)
	s.properties("declared", record.Declared)
	if r.Record != nil {
		s.properties("observed", record.Observed)
	}
	if r.Record != nil && record.Patch != nil {
		s.properties("observed after the last patch", record.Patch.Observed)
	}
	s.line()
}

func (s *screen) properties(title string, values model.Object) {
	if len(values) > 0 {
		s.line(faint.of("  ", title))
	}
	for _, name := range values.Names() {
		s.line(plain.of("    ", model.PathTo(name).String(), ": ", model.Display(values[name])))
	}
}

func statusOf(r engine.Recorded) (status []string) {
	switch intent := r.Intent; {
	case intent == nil:
	case intent.Unknown:
		status = append(status, "nobody can tell whether the create of "+moment(intent.Started)+" made it: adopt it if it exists, or else forget it")
	default:
		status = append(status, fmt.Sprintf("the %s of %s has no result yet: if its run has died, the next apply settles it", intent.Action, moment(intent.Started)))
	}
	switch record := cmp.Or(r.Record, &model.Record{}); {
	case record.Gone():
		status = append(status, "deleted by hand, which was absorbed")
	case record.Leftover:
		status = append(status, "replaced by "+record.Former.String()+", and waiting to be deleted")
	case record.Incomplete:
		status = append(status, "its create failed half-way, and the next apply repairs it")
	case record.Patch != nil:
		status = append(status, "patched since the last reconcile")
	}
	return status
}

func optionsOf(options model.Options) (set []string) {
	if options.Protect {
		set = append(set, "protect")
	}
	if options.CreateBeforeDestroy {
		set = append(set, "createBeforeDestroy")
	}
	if len(options.Ignore) > 0 {
		set = append(set, "ignore "+strings.Join(mapped(options.Ignore, model.Path.String), ", "))
	}
	if len(options.DependsOn) > 0 {
		set = append(set, "dependsOn "+strings.Join(mapped(options.DependsOn, model.Address.String), ", "))
	}
	return set
}
