package model

import (
	"cmp"
	"fmt"
	"strings"
)

// Address names one resource. Only the label may hold a slash, so the text form is unambiguous.
type Address struct {
	Stack string
	Type  string
	Label string
}

// ParseAddress reads the form stack/Type/label.
func ParseAddress(text string) (Address, error) {
	parts := strings.SplitN(text, "/", 3)
	if len(parts) != 3 || parts[0] == "" || parts[1] == "" || parts[2] == "" {
		return Address{}, fmt.Errorf("%q is not an address: write stack/Type/label", text)
	}
	return Address{Stack: parts[0], Type: parts[1], Label: parts[2]}, nil
}

func (a Address) String() string { return a.Stack + "/" + a.Type + "/" + a.Label }

// IsZero reports whether the address names nothing.
func (a Address) IsZero() bool { return a == Address{} }

// Compare orders addresses by stack, type and label.
func (a Address) Compare(b Address) int {
	return cmp.Or(strings.Compare(a.Stack, b.Stack), strings.Compare(a.Type, b.Type), strings.Compare(a.Label, b.Label))
}

// MarshalText writes the form stack/Type/label.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads the form stack/Type/label.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAddress(string(text))
	return err
}

// Namespace returns the plugin that serves a type: "AWS" for "AWS::EC2::VPC".
func Namespace(resourceType string) string {
	namespace, _, _ := strings.Cut(resourceType, "::")
	return namespace
}
