package local

import (
	"strings"
	"unicode/utf8"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// presence says how much is known of a property. Only a preview meets pending and secret values.
type presence int

const (
	absent presence = iota
	known
	pending
	secret
)

// textOf returns a scalar property as text, which is empty unless the property is known.
func textOf(properties model.Object, name string) (string, presence, error) {
	value := properties[name]
	switch value.(type) {
	case nil, model.Null:
		return "", absent, nil
	case model.List, model.Object:
		return "", absent, invalid("%s must be text", strings.ToLower(name))
	}
	if model.Holds[model.Secret](value) {
		return "", secret, nil
	}
	text, ok := model.ScalarText(value)
	if !ok {
		return "", pending, nil
	}
	if !utf8.ValidString(text) {
		return "", absent, invalid("%s is not UTF-8 text", strings.ToLower(name))
	}
	return text, known, nil
}

func invalid(format string, args ...any) error {
	return resource.Errorf(resource.Invalid, format, args...)
}
