package main

import "github.com/trueup-iac/trueup/engine/model"

func (s *screen) inventory(records []*model.Record) {
	if len(records) == 0 {
		s.line(plain.of("No resources are managed."))
		return
	}
	rows := [][]string{{"ADDRESS", "TARGET", "ID"}}
	for _, record := range records {
		id := record.NativeID
		if record.Patch != nil {
			id += " (patched)"
		}
		if record.Incomplete {
			id += " (incomplete)"
		}
		rows = append(rows, []string{record.Address.String(), record.Target, id})
	}
	s.table(rows...)
}
