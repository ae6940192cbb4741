package model

// Review is the fingerprint of one stack's simulation. It holds digests and no values, so it is small, and neither
// wording nor order changes it.
type Review struct {
	Stack      string      `json:"stack"`
	Operations []Operation `json:"operations,omitempty"`
}

// Operation is the smallest thing that a person approves: a create, a deletion, or one value that changes.
type Operation struct {
	Address Address `json:"address"`
	// Subject says what changes: "create", "delete", "adopt", "rename", an option or a property's path.
	Subject string `json:"subject"`
	Before  string `json:"before,omitzero"`
	After   string `json:"after,omitzero"`
	// Source is a digest of the code behind After. Where Open is set After was not yet known, and Source stands for it.
	Source string `json:"source,omitzero"`
	Open   bool   `json:"open,omitzero"`
}

// Unreviewed returns the operations of current that the reviews, oldest first, did not show. Reviews chain: a
// change from a to b and a later one from b to c together show a change from a to c.
func Unreviewed(current Review, reviews []Review) []Operation {
	type subject struct {
		address Address
		name    string
	}
	shown := map[subject][]Operation{}
	for _, review := range reviews {
		for _, operation := range review.Operations {
			key := subject{operation.Address, operation.Subject}
			shown[key] = append(shown[key], operation)
		}
	}
	var missing []Operation
	for _, operation := range current.Operations {
		if !operation.reachedBy(shown[subject{operation.Address, operation.Subject}]) {
			missing = append(missing, operation)
		}
	}
	return missing
}

func (o Operation) reachedBy(shown []Operation) bool {
	reached := map[string]bool{o.Before: true}
	for _, step := range shown {
		if !reached[step.Before] {
			continue
		}
		if step.Open && step.Source == o.Source || !step.Open && !o.Open && step.After == o.After {
			return true
		}
		reached[step.After] = true
	}
	return false
}
