package model

// Absorption is what the code of one resource has to become, so that it says what the cloud holds.
type Absorption struct {
	Address Address
	Schema  *Schema
	// Drift holds the changes that the edit takes in.
	Drift []Drift
	// Before is what the code declares, and After what it should. Both may hold expressions, and After keeps each one
	// whose value has not moved. Before is nil for a resource to add, and After for one to take out.
	Before, After Object
	// Target is the label of the target of a resource to add, and Protect whether its patch protected it.
	Target  string
	Protect bool
	// Bindings gives the values of the references in Before and After.
	Bindings []Binding
	// Secret lists the drift that After leaves out, because no secret is ever written into code.
	Secret []Drift
	// Variables names the variable behind each secret in Before. It is set only with Secret.
	Variables map[SecretName]string
}

// Guidance tells a person how to absorb what could not be edited for them.
type Guidance struct {
	Address  Address
	Position Position
	Drift    []Drift
	// Reason says why there is no edit, and Instruction what to do, in plain text. Snippet is Pkl, or empty.
	Reason      string
	Instruction string
	Snippet     string
}
