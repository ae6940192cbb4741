package main

import (
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

var diffStyles = map[byte]style{'+': green, '-': red, '@': faint, '\\': faint}

func (s *screen) edit(edit codeEdit) {
	for _, file := range edit.files {
		s.line(bold.of("Edit ", file.name), plain.of(":"))
		_, hunks, _ := strings.Cut(file.diff(), "\n@@")
		for line := range strings.SplitSeq(templates.PrintableLines("@@"+strings.TrimSuffix(hunks, "\n")), "\n") {
			s.line(diffStyles[line[0]].of("  ", line))
		}
		s.line()
	}
	if len(edit.manual) > 0 {
		s.line(alert.of("To edit by hand:"))
		for _, guidance := range edit.manual {
			s.paragraph(bold.of("  ", guidance.Address.String(), ": "), "    ", guidance.Reason)
		}
		s.line()
	}
}

func (s *screen) guidance(manual []model.Guidance) {
	for _, guidance := range manual {
		place := ""
		if guidance.Position.File != "" {
			place = " at " + guidance.Position.String()
		}
		s.line()
		s.line(alert.of("Edit by hand: "), bold.of(guidance.Address.String()), plain.of(place))
		s.paragraph(plain.of("  "), "  ", guidance.Instruction)
		if guidance.Snippet != "" {
			s.paragraph(plain.of("    "), "    ", guidance.Snippet)
		}
	}
}
