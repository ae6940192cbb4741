package plan

import (
	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

// withhold makes unknown, in a pull request's plan, what a unit takes from a resource that is yet to be adopted. Only
// the pull request's own schema says which values of that resource are secret, so showing any would let its author read
// all that the credentials can. A property that keeps its recorded value stays known, since it shows nothing.
func (d *Draft) withhold(u *Unit) {
	if !d.Unmerged {
		return
	}
	shown, hides := map[model.Value]model.Value{}, false
	for _, binding := range u.bindings {
		if d.isUnmanaged(binding) {
			binding.Value, hides = model.Unknown{}, true
		}
		shown[binding.Of] = binding.Value
	}
	if !hides {
		return
	}
	// Any fault was reported when the code was evaluated with more.
	veiled, _ := d.evaluate(u.Schema, u.code, new(expansion), func(expression model.Value) model.Value { return shown[expression] })
	if u.Stored != nil {
		for name, recorded := range d.latest(u.Schema, u.Stored).sent {
			// The pull request's schema could call any two values the same.
			if value := u.declared[name]; value != nil && diff.Same(untyped, value, recorded) {
				veiled = veiled.With(name, value)
			}
		}
	}
	u.declared = veiled
}

// isUnmanaged reports whether a reference's value was read from a resource to adopt, and is not in the code anyway.
func (d *Draft) isUnmanaged(binding model.Binding) bool {
	reference, ok := binding.Of.(model.Reference)
	if !ok {
		return false
	}
	used := d.byAddress[reference.Address]
	return used.action == model.Adopt && !model.Equal(binding.Value, used.code.Lookup(reference.Property)) &&
		!model.Equal(binding.Value, model.String(used.Resource.Adopt))
}
