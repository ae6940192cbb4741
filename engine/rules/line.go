package rules

import (
	"maps"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// Place is where a stack stands in line. Both lists hold stacks that it follows, however indirectly, and that have
// something to apply. They are in order of name.
type Place struct {
	// Behind holds those that have to succeed first.
	Behind []string
	// Tied holds those that cannot go first, since they cannot be applied without this one.
	Tied []string
}

// Line returns the place of each stack of a plan that follows any other.
func (r Rules) Line(plan *model.Plan) map[string]Place {
	leaders, awaitedBy, pending := map[string][]string{}, map[string][]string{}, map[string]bool{}
	for name, stack := range r.Stacks {
		leaders[name] = stack.Follows
		for _, leader := range stack.Follows {
			awaitedBy[leader] = append(awaitedBy[leader], name)
		}
	}
	for _, stack := range plan.Stacks {
		pending[stack.Name] = stack.Pending || stack.Blocked
		for _, needed := range stack.Needs {
			awaitedBy[needed] = append(awaitedBy[needed], stack.Name)
		}
	}
	line := map[string]Place{}
	for _, stack := range plan.Stacks {
		if len(leaders[stack.Name]) == 0 {
			continue
		}
		var place Place
		waiting := reach(awaitedBy, stack.Name)
		for _, leader := range slices.Sorted(maps.Keys(reach(leaders, stack.Name))) {
			switch {
			case !pending[leader]:
			case waiting[leader]:
				place.Tied = append(place.Tied, leader)
			default:
				place.Behind = append(place.Behind, leader)
			}
		}
		line[stack.Name] = place
	}
	return line
}

// reach returns all that one or more edges lead to.
func reach(edges map[string][]string, from string) map[string]bool {
	seen := map[string]bool{}
	for queue := slices.Clone(edges[from]); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, edges[queue[0]]...)
		}
	}
	return seen
}
