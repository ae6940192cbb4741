package model

// DriftKind says what happened outside a reconcile.
type DriftKind string

const (
	// Changed is a property or a keyed entry that differs from the baseline.
	Changed DriftKind = "changed"
	// Vanished is a resource that was deleted by hand. Its path is empty.
	Vanished DriftKind = "deleted"
	// Appeared is a resource that a patch created. Its path is empty.
	Appeared DriftKind = "created"
	// StaleCode is a change that was absorbed, where the code would undo it. Recorded is what the code says.
	StaleCode DriftKind = "stale"
)

// Decision is what a person chose to do about drift. The zero value is undecided.
type Decision string

const (
	// Absorb keeps the live value and records it as intended.
	Absorb Decision = "absorb"
	// Revert restores the declared value, or the recorded one where none is declared.
	Revert Decision = "revert"
)

// Drift is one out-of-band change. Only what names it is ever stored.
type Drift struct {
	// ID is a short hash of address, path, baseline revision and live value, so it lapses when the value moves again.
	ID       string    `json:"id"`
	Address  Address   `json:"address"`
	Kind     DriftKind `json:"kind"`
	Path     Path      `json:"-"`
	Recorded Value     `json:"-"`
	Live     Value     `json:"-"`
	// Patched is set when a patch made the change.
	Patched  bool     `json:"-"`
	Decision Decision `json:"-"`
	// InCode is set when the code already matches the cloud, which is an absorb.
	InCode bool `json:"-"`
}
