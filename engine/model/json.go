package model

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// dialect tells ordinary JSON from the tagged JSON of state and of `--output json`. In tagged JSON a value that is
// not plain is an object with one name that starts with "$", and a user's own name that starts with "$" gets another.
type dialect bool

const (
	plainJSON  dialect = false
	taggedJSON dialect = true
)

// JSON holds the options under which structs with Value fields are marshalled and unmarshalled, as tagged JSON.
var JSON = json.JoinOptions(
	json.Deterministic(true),
	json.WithMarshalers(json.MarshalToFunc(func(encoder *jsontext.Encoder, value *Value) error {
		return encodeValue(encoder, *value, taggedJSON)
	})),
	json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *Value) (err error) {
		*value, err = decodeValue(decoder, taggedJSON)
		return err
	})),
)

// MarshalJSONTo writes tagged JSON.
func (o Object) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return encodeValue(encoder, o, taggedJSON)
}

// UnmarshalJSONFrom reads tagged JSON.
func (o *Object) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decodeValue(decoder, taggedJSON)
	if err != nil {
		return err
	}
	object, ok := value.(Object)
	if !ok {
		return errors.New("expected an object of properties")
	}
	*o = object
	return nil
}

func encodeValue(encoder *jsontext.Encoder, value Value, form dialect) error {
	switch v := value.(type) {
	case nil, Null:
		return encoder.WriteToken(jsontext.Null)
	case Bool:
		return encoder.WriteToken(jsontext.Bool(bool(v)))
	case Number:
		return encoder.WriteValue(jsontext.Value(v))
	case String:
		return encoder.WriteToken(jsontext.String(string(v)))
	case List:
		return encodeList(encoder, v, form)
	case Object:
		return encodeObject(encoder, v, form)
	}
	if form == plainJSON {
		return fmt.Errorf("%s is not a plain value", Display(value))
	}
	tag, body := tagged(value)
	return errors.Join(
		encoder.WriteToken(jsontext.BeginObject),
		encoder.WriteToken(jsontext.String(tag)),
		encodeValue(encoder, body, form),
		encoder.WriteToken(jsontext.EndObject),
	)
}

func encodeList(encoder *jsontext.Encoder, list List, form dialect) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, element := range list {
		if err := encodeValue(encoder, element, form); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}

func encodeObject(encoder *jsontext.Encoder, object Object, form dialect) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, name := range object.Names() {
		written := name
		if form == taggedJSON && strings.HasPrefix(name, "$") {
			written = "$" + name
		}
		if err := encoder.WriteToken(jsontext.String(written)); err != nil {
			return err
		}
		if err := encodeValue(encoder, object[name], form); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

func decodeValue(decoder *jsontext.Decoder, form dialect) (Value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 'n':
		return Null{}, nil
	case 't', 'f':
		return Bool(token.Bool()), nil
	case '0':
		return Number(token.String()), nil
	case '"':
		return String(token.String()), nil
	case '[':
		return decodeList(decoder, form)
	default:
		return decodeObject(decoder, form)
	}
}

func decodeList(decoder *jsontext.Decoder, form dialect) (Value, error) {
	list := List{}
	for decoder.PeekKind() != ']' {
		element, err := decodeValue(decoder, form)
		if err != nil {
			return nil, err
		}
		list = append(list, element)
	}
	_, err := decoder.ReadToken()
	return list, err
}

func decodeObject(decoder *jsontext.Decoder, form dialect) (Value, error) {
	object, tag := Object{}, ""
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		name := token.String()
		if form == taggedJSON && strings.HasPrefix(name, "$$") {
			name = name[1:]
		} else if form == taggedJSON && strings.HasPrefix(name, "$") {
			tag = name
		}
		if object[name], err = decodeValue(decoder, form); err != nil {
			return nil, err
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	if tag != "" && len(object) > 1 {
		return nil, fmt.Errorf("the tag %q is not alone in its object", tag)
	}
	if tag != "" {
		return untagged(tag, object[tag])
	}
	return object, nil
}
