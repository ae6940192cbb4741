package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/templates"
)

func (s *screen) inventory(records []*model.Record) {
	if len(records) == 0 {
		s.line(plain.of("No resources are managed."))
		return
	}
	table := tabwriter.NewWriter(s.writer, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, strings.Join(mapped(cells, templates.Printable), "\t")) }
	row("ADDRESS", "TARGET", "ID")
	for _, record := range records {
		id := record.NativeID
		if record.Patch != nil {
			id += " (patched)"
		}
		if record.Incomplete {
			id += " (incomplete)"
		}
		row(record.Address.String(), record.Target, id)
	}
	_ = table.Flush() // The screen's own flush returns the same error.
}
