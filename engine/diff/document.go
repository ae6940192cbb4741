package diff

import (
	"regexp"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// parseDocument returns the object behind JSON text. Text that is not JSON is compared as text.
func parseDocument(value model.Value) model.Value {
	if text, ok := value.(model.String); ok {
		if parsed, err := model.ParseJSON([]byte(text)); err == nil {
			return parsed
		}
	}
	return value
}

var (
	unhinted      = &model.Hint{}
	policyScalar  = &model.Hint{Kind: model.KindText}
	rootPrincipal = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):root$`)
)

func (f canonicalForm) document(format model.Format, value model.Value) string {
	policy := format == model.FormatPolicy
	switch v := value.(type) {
	case model.Object:
		var text strings.Builder
		for _, name := range v.Names() {
			field := v[name]
			if policy && name == "AWS" {
				field = model.Rewrite(field, accountOfRoot)
			}
			text.WriteString(delimited(name) + f.document(format, field))
		}
		return "{" + text.String() + "}"
	case model.List:
		elements := make([]string, len(v))
		single := policy && len(v) > 0
		for i, element := range v {
			elements[i] = f.document(format, element)
			single = single && elements[i] == elements[0]
		}
		if single {
			return elements[0]
		}
		return joinElements(elements, !policy)
	}
	if policy {
		// A policy's conditions come back as text: true as "true", and 10 as "10".
		return f.leaf(policyScalar, value)
	}
	return f.leaf(unhinted, value)
}

func accountOfRoot(principal model.String) model.Value {
	return model.String(rootPrincipal.ReplaceAllString(string(principal), "$1"))
}
