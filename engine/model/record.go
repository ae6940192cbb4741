package model

import (
	"slices"
	"time"
)

// Record is what state holds of one managed resource: its baseline.
type Record struct {
	Address  Address `json:"address"`
	NativeID string  `json:"nativeId"`
	// Target is a key of StackState.Targets. It is empty for a generator.
	Target string `json:"target,omitzero"`
	// Declared is what the last reconcile declared, expressions included, and Bindings what each stood for then.
	Declared Object    `json:"declared,omitempty"`
	Bindings []Binding `json:"bindings,omitempty"`
	// Observed is what the cloud returned right after it.
	Observed Object  `json:"observed,omitempty"`
	Options  Options `json:"options,omitzero"`
	// Uses lists what the resource depended on. It orders deletions once the code no longer says so.
	Uses []Address `json:"uses,omitempty"`
	// Revision counts the advances of the baseline, and is zero for a resource that only a patch has made.
	Revision uint64 `json:"revision,omitzero"`
	// Former is the address before a rename, so that undoing the commit renames the resource back.
	Former Address `json:"former,omitzero"`
	// Incomplete marks a create that failed after the cloud had assigned an id.
	Incomplete bool `json:"incomplete,omitzero"`
	// Leftover marks the old half of a create-first replacement, which waits for its deletion. Former is its successor.
	Leftover bool `json:"leftover,omitzero"`
	// Patch is what patches have done since the baseline.
	Patch *Patch `json:"patch,omitzero"`
	// Absorbed lists the values that were absorbed here and may not have reached every copy of the code.
	Absorbed []Absorbed `json:"absorbed,omitempty"`
}

// HoldsSecret reports whether any of the record's values is a secret.
func (r *Record) HoldsSecret() bool { return Holds[Secret](r.values()) }

func (r *Record) values() List {
	values := List{r.Declared, r.Observed}
	if r.Patch != nil {
		values = append(values, r.Patch.Sent, r.Patch.Observed)
	}
	for _, binding := range r.Bindings {
		values = append(values, binding.Value)
	}
	return values
}

// Binding is the value that a Reference or a SecretName had.
type Binding struct {
	Of    Value `json:"of"`
	Value Value `json:"value"`
}

// Patch is kept beside the baseline, which a patch never moves.
type Patch struct {
	// Sent holds the resolved values that patches declared, and Observed what the cloud returned after the last.
	Sent     Object `json:"sent,omitempty"`
	Observed Object `json:"observed,omitempty"`
	// Uses lists what patches made the resource depend on, so that a revert lets go before it deletes.
	Uses []Address `json:"uses,omitempty"`
}

// Gone reports whether the resource's deletion was absorbed. Its record stays only to stop stale code.
func (r *Record) Gone() bool { return r.HasAbsorbed(Vanished) }

// HasAbsorbed reports whether drift of a kind was absorbed and has not been carried by a merge.
func (r *Record) HasAbsorbed(kind DriftKind) bool {
	return slices.ContainsFunc(r.Absorbed, func(a Absorbed) bool { return a.Kind == kind })
}

// Absorbed remembers what the code said before drift was absorbed.
type Absorbed struct {
	Kind DriftKind `json:"kind"`
	Path Path      `json:"path,omitempty"`
	// Stale is nil where the code said nothing.
	Stale Value `json:"stale,omitzero"`
}

// Intent is written before a cloud is changed, so that the next run can find out what became of the change.
type Intent struct {
	// Action is Create, Update or Delete.
	Action Action `json:"action"`
	// Token makes the call idempotent.
	Token   string    `json:"token"`
	Started time.Time `json:"started"`
	// Record is the baseline that success leads to, less what the cloud has yet to return.
	Record *Record `json:"record"`
	// Desired holds the properties that were sent, and Paths those that an update writes.
	Desired Object `json:"desired,omitempty"`
	Paths   []Path `json:"paths,omitempty"`
	// Unknown marks a create whose outcome the provider could not prove. It is never repeated unasked.
	Unknown bool `json:"unknown,omitzero"`
}
