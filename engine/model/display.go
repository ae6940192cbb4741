package model

import (
	"strconv"
	"strings"
)

// Display renders a value on one line for people. Strings are quoted with control and invisible characters
// escaped, and a secret shows only that it is one.
func Display(value Value) string {
	var text strings.Builder
	display(&text, value)
	return text.String()
}

func display(text *strings.Builder, value Value) {
	switch v := value.(type) {
	case nil:
		text.WriteString("(not set)")
	case Null:
		text.WriteString("null")
	case Bool, Number:
		scalar, _ := ScalarText(v)
		text.WriteString(scalar)
	case String:
		text.WriteString(strconv.Quote(string(v)))
	case Unknown:
		text.WriteString("(known after apply)")
	case Secret, SecretName:
		text.WriteString("(secret)")
	case Reference:
		text.WriteString("(" + strconv.Quote(v.String()) + ")")
	case Encoded:
		displayAll(text, string(v.Encoding)+"(", []Value{v.Of}, "", ")")
	case Template:
		displayAll(text, "", v, " + ", "")
	case List:
		displayAll(text, "[", v, ", ", "]")
	case Object:
		text.WriteByte('{')
		for i, name := range v.Names() {
			if i > 0 {
				text.WriteString(", ")
			}
			if plainName.MatchString(name) {
				text.WriteString(name)
			} else {
				text.WriteString(strconv.Quote(name))
			}
			text.WriteString(": ")
			display(text, v[name])
		}
		text.WriteByte('}')
	}
}

func displayAll(text *strings.Builder, open string, values []Value, separator, closing string) {
	text.WriteString(open)
	for i, value := range values {
		if i > 0 {
			text.WriteString(separator)
		}
		display(text, value)
	}
	text.WriteString(closing)
}
