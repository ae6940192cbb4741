package diff

import (
	"github.com/trueup-iac/trueup/engine/model"
)

// Only returns the parts of the properties whose hints match, with the keys that lead to them.
func Only(at model.Cursor, properties model.Object, match func(*model.Hint) bool) model.Object {
	kept, _ := only(at, properties, match).(model.Object)
	if kept == nil {
		return model.Object{}
	}
	return kept
}

func only(at model.Cursor, value model.Value, match func(*model.Hint) bool) model.Value {
	if match(at.Hint) {
		return value
	}
	if !Hinted(at, value, match) {
		return nil
	}
	if object, ok := value.(model.Object); ok {
		kept := model.Object{}
		for name, field := range object {
			if part := only(at.Field(name), field, match); part != nil {
				kept[name] = part
			}
		}
		return kept
	}
	list, _ := value.(model.List)
	kept := model.List{}
	for _, element := range list {
		part := only(at.Elements(), element, match)
		if entry, ok := part.(model.Object); ok {
			for name, key := range entryStep(at, element).Key {
				entry = entry.With(name, key)
			}
			part = entry
		}
		if part != nil {
			kept = append(kept, part)
		}
	}
	return kept
}

// Without returns the properties less the parts whose hints match.
func Without(at model.Cursor, properties model.Object, match func(*model.Hint) bool) model.Object {
	kept, _ := without(at, properties, match).(model.Object)
	return kept
}

func without(at model.Cursor, value model.Value, match func(*model.Hint) bool) model.Value {
	if match(at.Hint) {
		return nil
	}
	if !Hinted(at, value, match) {
		return value
	}
	if object, ok := value.(model.Object); ok {
		kept := model.Object{}
		for name, field := range object {
			if part := without(at.Field(name), field, match); part != nil {
				kept[name] = part
			}
		}
		return kept
	}
	list, _ := value.(model.List)
	kept := model.List{}
	for _, element := range list {
		if part := without(at.Elements(), element, match); part != nil {
			kept = append(kept, part)
		}
	}
	return kept
}
