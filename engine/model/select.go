package model

import (
	"fmt"
	"slices"
	"strings"
)

// Select returns the drift that a selector names: "all", a drift id, an address, or a label that only one drifted
// resource has. Letter case matters only where it tells two resources apart.
func Select(drift []Drift, selector string) ([]Drift, error) {
	selector = strings.TrimSpace(selector)
	names := []func(Drift) string{
		func(Drift) string { return "all" },
		func(d Drift) string { return d.ID },
		func(d Drift) string { return d.Address.String() },
		func(d Drift) string { return d.Address.Label },
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for kind, name := range names {
			chosen := slices.DeleteFunc(slices.Clone(drift), func(d Drift) bool { return !same(name(d), selector) })
			if addresses := addressesOf(chosen); kind > 0 && len(addresses) > 1 {
				return nil, &SelectorError{Selector: selector, Ambiguous: addresses}
			} else if len(chosen) > 0 {
				return chosen, nil
			}
		}
	}
	if strings.EqualFold(selector, "all") {
		return nil, nil
	}
	return nil, &SelectorError{Selector: selector}
}

func addressesOf(drift []Drift) []Address {
	addresses := make([]Address, len(drift))
	for i, d := range drift {
		addresses[i] = d.Address
	}
	slices.SortFunc(addresses, Address.Compare)
	return slices.Compact(addresses)
}

// SelectorError is a selector that names no drift, or that of several resources.
type SelectorError struct {
	Selector  string
	Ambiguous []Address
}

func (e *SelectorError) Error() string {
	if len(e.Ambiguous) == 0 {
		return fmt.Sprintf("%q is not the id, address or label of any drift; an id lapses when its value moves again", e.Selector)
	}
	return fmt.Sprintf("%q could mean any of %v; use an address or a drift id", e.Selector, e.Ambiguous)
}
