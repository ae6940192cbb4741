package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// place is where a target points.
type place struct {
	plugin   string
	location model.Location
	// text is equal for exactly equal places, and reads well in a message.
	text string
}

func (p place) compatible(other place) bool {
	return p.plugin == other.plugin && p.location.SamePlace(other.location)
}

// placeUnits finds each unit's target, and refuses to let one point elsewhere under its resources.
func (d *Draft) placeUnits() {
	declared := map[string]map[string]*model.Target{}
	for stack := range d.stacks {
		declared[stack] = d.Targets(stack)
	}
	refused := map[*model.Target]bool{}
	guardRepointing := func(u *Unit, recorded, redeclared *model.Target) {
		if was, is := d.placeOf(u, recorded), d.placeOf(u, redeclared); !was.compatible(is) && !refused[recorded] && is.plugin != "" {
			refused[recorded] = true
			d.refuse(u, "To move resources, declare a target with a new label and name it on them: they are then replaced.",
				"its target %q pointed at %s and would now point at %s", recorded.Label, was.text, is.text)
		}
	}
	// A create that was in flight may have made something there, just as a record says.
	for stack, targets := range declared {
		state := d.State(stack)
		for address, intent := range state.Intents {
			if label := intent.Record.Target; state.Targets[label] != nil && targets[label] != nil {
				guardRepointing(&Unit{Address: address, managed: true}, state.Targets[label], targets[label])
			}
		}
	}
	for _, u := range d.units {
		var wanted *model.Target
		if u.Resource != nil {
			wanted = u.Resource.Target
			u.Home, u.place = wanted, d.placeOf(u, wanted).text
		}
		if u.Stored == nil || u.Stored.Target == "" {
			u.homePlace = u.place
			continue
		}
		recorded := d.States[u.Stored.Address.Stack].Targets[u.Stored.Target]
		if recorded == nil {
			d.refuse(u, "Restore the state from a backup.", "state has a record of it, but not of its target %q", u.Stored.Target)
			continue
		}
		u.Home = recorded
		if redeclared := declared[u.Address.Stack][recorded.Label]; redeclared != nil {
			u.Home = redeclared
			guardRepointing(u, recorded, redeclared)
		}
		u.homePlace = d.placeOf(u, u.Home).text
		if wanted != nil && wanted.Label != recorded.Label {
			d.changeTarget(u, wanted)
		}
	}
}

func (d *Draft) changeTarget(u *Unit, wanted *model.Target) {
	was, is := d.placeOf(u, u.Home), d.placeOf(u, wanted)
	switch {
	case was.text == is.text:
		u.Home = wanted
	case was.compatible(is):
		d.refuse(u, "Give both targets the same settings first, or settings that differ outright.",
			"it moves from target %q (%s) to %q (%s), which may or may not be the same place", u.Home.Label, was.text, wanted.Label, is.text)
	case u.Stored.Address.Stack != u.Address.Stack:
		d.refuse(u, "Make these two changes one after the other.", "it moves to another stack and to another target at once")
	default:
		u.relocated = true
	}
}

func (d *Draft) placeOf(u *Unit, target *model.Target) place {
	known, ok := d.places[target]
	if ok || target == nil {
		return known
	}
	location, err := d.Catalog.Locate(target)
	if err != nil {
		// A bystander's plugin may well be turned off here, and nothing needs it.
		if u.managed {
			d.refuse(u, "", "target %q: %v", target.Label, err)
			d.places[target] = place{}
		}
		return place{}
	}
	settings := []string{target.Plugin}
	for _, name := range slices.Sorted(maps.Keys(location)) {
		settings = append(settings, name+"="+model.Display(model.String(location[name])))
	}
	d.places[target] = place{plugin: target.Plugin, location: location, text: strings.Join(settings, " ")}
	return d.places[target]
}

// Targets returns the targets that a stack's declared resources use, by label.
func (d *Draft) Targets(stack string) map[string]*model.Target {
	targets := map[string]*model.Target{}
	for _, u := range d.byStack[stack] {
		if u.Resource != nil && u.Resource.Target != nil {
			targets[u.Resource.Target.Label] = u.Resource.Target
		}
	}
	return targets
}
