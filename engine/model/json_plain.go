package model

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseJSON reads ordinary JSON, such as a cloud's answer, into plain values.
func ParseJSON(data []byte) (Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	value, err := decodeValue(decoder, plainJSON)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return value, nil
}

// PlainJSON writes ordinary JSON with names in order. It refuses a value that is not plain.
func PlainJSON(value Value) ([]byte, error) {
	var buffer bytes.Buffer
	if err := encodeValue(jsontext.NewEncoder(&buffer), value, plainJSON); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

// IsPlain reports whether the value holds only what JSON can.
func IsPlain(value Value) bool {
	return !Contains(value, func(leaf Value) bool {
		switch leaf.(type) {
		case Null, Bool, Number, String:
			return false
		}
		return true
	})
}
