package diff

import (
	"github.com/trueup-iac/trueup/engine/model"
)

// Coerce gives a scalar the type that the property declares, where that loses nothing. A port is text on one type
// and a number on the next, and a reference between the two has to fit.
func Coerce(at model.Cursor, value model.Value) model.Value { return coerce(at.Kind, value) }

func coerce(kind model.Kind, value model.Value) model.Value {
	text, isText := value.(model.String)
	switch {
	case kind == model.KindText && !isText:
		if scalar, ok := model.ScalarText(value); ok {
			return model.String(scalar)
		}
	case kind == model.KindBool && (text == "true" || text == "false"):
		return model.Bool(text == "true")
	case kind == model.KindNumber && isText:
		parsed, _ := model.ParseJSON([]byte(text))
		if number, ok := parsed.(model.Number); ok {
			return number
		}
	}
	return value
}
