package plan

import (
	"fmt"

	"github.com/trueup-iac/trueup/engine/model"
)

const (
	// maxExpansion bounds what references bring into a plan. Forty resources that each use the one before twice would
	// make a terabyte. docs/limits.md lists it.
	maxExpansion = 512 << 20
	// valueOverhead is about what a value takes in memory beside its text.
	valueOverhead = 64
)

var errExpansion = fmt.Errorf("the values that references stand for pass the limit of %d MiB in all", maxExpansion>>20)

// expansion counts the bytes that expressions have come to.
type expansion int

// add reports whether the value still fits.
func (x *expansion) add(value model.Value) bool {
	if *x += valueOverhead; *x > maxExpansion {
		return false
	}
	switch v := value.(type) {
	case model.String:
		*x += expansion(len(v))
	case model.Secret:
		x.add(v.Clear())
	case model.List:
		for _, element := range v {
			x.add(element)
		}
	case model.Object:
		for name, field := range v {
			*x += expansion(len(name))
			x.add(field)
		}
	}
	return *x <= maxExpansion
}

// counted returns the value, or past the limit an unknown one and a fault.
func (e *evaluation) counted(value model.Value) model.Value {
	if !e.expanded.add(value) {
		e.fault = errExpansion
		return model.Unknown{}
	}
	return value
}
