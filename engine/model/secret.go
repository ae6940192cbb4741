package model

import "strings"

// Secret stands where a secret value would. Its clear value lives in memory only: no encoder or format verb reaches it.
type Secret struct {
	// Name says where the code takes the value from. It is empty for a value that was read from a cloud.
	Name string `json:"name,omitzero"`
	// Digest is a keyed hash of the value. It is empty in a run that has no keeper.
	Digest string `json:"digest,omitzero"`
	// Sealed is the value, encrypted for state.
	Sealed string `json:"sealed,omitzero"`

	reveal func() Value
}

func (Secret) isValue() {}

const variablePrefix = "secret:"

// Label returns the Name of the Secret that a SecretName stands for.
func (n SecretName) Label() string { return variablePrefix + string(n) }

// AsCode returns the SecretName that the secret is the whole value of, or else the secret itself.
func (s Secret) AsCode() Value {
	if name, ok := strings.CutPrefix(s.Name, variablePrefix); ok {
		return SecretName(name)
	}
	return s
}

// Holding returns the secret with its clear value attached.
func (s Secret) Holding(value Value) Secret {
	s.reveal = func() Value { return value }
	return s
}

// Clear returns the clear value, or nil when this run does not have it.
func (s Secret) Clear() Value {
	if s.reveal == nil {
		return nil
	}
	return s.reveal()
}

// Matches reports whether nothing shows the two secrets to differ. Without digests they compare by name alone.
func (s Secret) Matches(other Secret) bool {
	return s.Name == other.Name && (s.Digest == other.Digest || s.Digest == "" || other.Digest == "")
}
