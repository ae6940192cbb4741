package model_test

import (
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// sight is one change as a person saw it.
type sight struct {
	*model.Change
	who string
	// live is what the resource held then.
	live model.Object
}

type sights []sight

// show puts a plan in front of a person.
func (h *history) show(code commit, plan *model.Plan) (seen sights) {
	for _, change := range plan.Changes() {
		seen = append(seen, sight{change, code.whoIs(change.Address), h.cloud.Get(change.NativeID)})
		h.published = append(h.published, fmt.Appendf(nil, "%+v", change))
		if change.Action.Destructive() {
			if change.Cause.Reason == "" {
				h.broke(2, "the plan destroys %s and gives no cause", change.Address)
			}
			// Whoever agrees to its end has nothing left to decide about its being gone.
			delete(h.vanished, change.NativeID)
		}
	}
	for _, drift := range plan.Drift() {
		h.published = append(h.published, fmt.Appendf(nil, "%+v", drift))
		if drift.Decision != "" {
			h.decided(drift)
		}
	}
	return seen
}

// makes reports whether the making of a resource was shown.
func (s sights) makes(who string) bool {
	return slices.ContainsFunc(s, func(one sight) bool {
		return one.who == who && (one.Action == model.Create || one.Action == model.Replace)
	})
}

// destruction returns the change that showed the end of a resource, or nil.
func (s sights) destruction(id string) *model.Change {
	for _, one := range slices.Backward(s) {
		if one.NativeID == id && one.Action.Destructive() {
			return one.Change
		}
	}
	return nil
}

// leadsTo reports whether a property was shown to become a value.
func (s sights) leadsTo(who, name string, value model.Value) bool {
	return slices.ContainsFunc(s, func(one sight) bool {
		if one.who != who {
			return false
		}
		for _, property := range one.Properties {
			if property.Path[0].Field == name {
				return stands(property.After, value)
			}
		}
		// What a replacement does not list stays as it is, and what a create does not list is absent.
		return one.Action == model.Replace && (name == "Password" || one.live == nil || one.live[name] == value) ||
			one.Action == model.Create && value == nil
	})
}

// startsFrom reports whether a property was shown to have a value.
func (s sights) startsFrom(who, name string, value model.Value) bool {
	return s.leadsTo(who, name, value) || slices.ContainsFunc(s, func(one sight) bool {
		return one.who == who && slices.ContainsFunc(one.Properties, func(property model.PropertyChange) bool {
			return property.Path[0].Field == name && stands(property.Before, value)
		})
	})
}

// stands reports whether what a plan shows can stand for a value. Every value here is a text.
func stands(shown, value model.Value) bool {
	switch shown.(type) {
	case model.Unknown, model.Secret:
		return value != nil
	}
	return shown == value
}
