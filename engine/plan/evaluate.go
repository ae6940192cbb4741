package plan

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/vault"
)

// evaluate works out the expressions of a declaration. lookup gives the value of a Reference or a SecretName.
func (d *Draft) evaluate(
	schema *model.Schema, code model.Object, expanded *expansion, lookup func(model.Value) model.Value,
) (model.Object, error) {
	e := evaluation{vault: d.Vault, lookup: lookup, expanded: expanded}
	resolved, _ := e.value(schema.Root(), code).(model.Object)
	return diff.Mask(schema.Root(), resolved, d.concealDeclared, resolved), e.fault
}

// recalled returns a record's declaration with the values that its expressions had at the time.
func (d *Draft) recalled(schema *model.Schema, record *model.Record) model.Object {
	var bound map[model.Value]model.Value
	if len(record.Bindings) > 0 {
		bound = make(map[model.Value]model.Value, len(record.Bindings))
	}
	for _, binding := range record.Bindings {
		bound[binding.Of] = binding.Value
	}
	// It was evaluated with these very values before it was recorded, so it has no fault.
	previous, _ := d.evaluate(schema, record.Declared, new(expansion), func(expression model.Value) model.Value {
		if value := bound[expression]; value != nil {
			return value
		}
		return model.Unknown{}
	})
	return previous
}

// concealLiteral hides a value that is written out where the schema expects a secret.
func (d *Draft) concealLiteral(value model.Value) model.Value {
	if !model.IsPlain(value) {
		return value
	}
	return d.concealDeclared(value)
}

// concealDeclared names a secret after its makings, so that a run with no keeper can still tell that it changed.
func (d *Draft) concealDeclared(value model.Value) model.Value {
	secret := d.Vault.Conceal(value)
	secret.Name = "value:" + diff.Fingerprint(untyped, value)
	return secret
}

var untyped = (&model.Schema{}).Root()

type evaluation struct {
	vault    vault.Vault
	lookup   func(model.Value) model.Value
	expanded *expansion
	fault    error
}

func (e *evaluation) value(at model.Cursor, value model.Value) model.Value {
	switch v := value.(type) {
	case model.Object:
		resolved := make(model.Object, len(v))
		for name, field := range v {
			resolved[name] = e.value(at.Field(name), field)
		}
		return resolved
	case model.List:
		resolved := make(model.List, len(v))
		for i, element := range v {
			resolved[i] = e.value(at.Elements(), element)
		}
		return resolved
	case model.Reference, model.SecretName:
		return diff.Coerce(at, e.counted(e.lookup(v)))
	case model.Template:
		return e.text(v, "")
	case model.Encoded:
		return e.text([]model.Value{v.Of}, v.Encoding)
	}
	return value
}

// text joins and encodes parts. Whatever is made from an unknown value is unknown, and from a secret, secret.
func (e *evaluation) text(parts []model.Value, encoding model.Encoding) model.Value {
	var joined strings.Builder
	values, known, secret, revealed := make(model.Template, len(parts)), true, false, true
	for i, part := range parts {
		value := e.value(untyped, part)
		values[i] = value
		if hidden, ok := value.(model.Secret); ok {
			secret, value = true, e.vault.Open(hidden).Clear()
			revealed = revealed && value != nil
		}
		text, isScalar := model.ScalarText(value)
		if !isScalar && value != nil {
			if known = false; value != (model.Unknown{}) {
				e.fault = fmt.Errorf("%s is a collection or null, and cannot stand inside text", model.Display(part))
			}
		}
		joined.WriteString(text)
	}
	if !known {
		return model.Unknown{}
	}
	text := encode(joined.String(), encoding)
	if encoding != "" && e.counted(text) != model.Value(text) {
		return model.Unknown{}
	}
	if !secret {
		return text
	}
	var hidden model.Secret
	if revealed {
		hidden = e.vault.Conceal(text)
	}
	hidden.Name = "text:" + diff.Fingerprint(untyped, model.Encoded{Encoding: encoding, Of: values})
	return hidden
}

func encode(text string, encoding model.Encoding) model.String {
	switch encoding {
	case model.Base64:
		return model.String(base64.StdEncoding.EncodeToString([]byte(text)))
	case model.JSONEscape:
		quoted, _ := model.PlainJSON(model.String(strings.ToValidUTF8(text, "\uFFFD")))
		return model.String(quoted[1 : len(quoted)-1])
	}
	return model.String(text)
}
