package source

import (
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// usedBy returns the resources that some properties refer to, and that a resource, if there is one, depends on.
func usedBy(properties model.Object, resource *model.Resource) (used []model.Address) {
	model.Walk(properties, func(leaf model.Value) {
		if reference, ok := leaf.(model.Reference); ok {
			used = append(used, reference.Address)
		}
	})
	if resource != nil {
		used = append(used, resource.Options.DependsOn...)
	}
	return used
}

func tasksByAddress(tasks []*task) map[model.Address]*task {
	found := make(map[model.Address]*task, len(tasks))
	for _, t := range tasks {
		found[t.Address] = t
	}
	return found
}

// refuseDanglingReferences keeps each resource that one which stays will still use. Evaluation would not always
// tell, since a reference may name a resource that only state knows.
func (r *absorbing) refuseDanglingReferences(tasks []*task) {
	chosen := tasksByAddress(tasks)
	var keep func(user model.Address, used []model.Address)
	keep = func(user model.Address, used []model.Address) {
		for _, address := range used {
			if t := chosen[address]; t != nil && t.After == nil && t.fault == nil {
				t.fault = stillUsed(user)
				keep(address, usedBy(t.Before, t.resource))
			}
		}
	}
	for _, t := range tasks {
		if t.After != nil {
			keep(t.Address, usedBy(t.After, t.resource))
		}
	}
	for _, resource := range r.original.Resources {
		if chosen[resource.Address] == nil {
			keep(resource.Address, usedBy(resource.Properties, resource))
		}
	}
}

func stillUsed(user model.Address) error { return fmt.Errorf("%s still refers to it", user) }

// inDependencyOrder sorts the tasks so that any first part of them can be proved alone: a resource is added before
// its users, and removed after them.
func inDependencyOrder(tasks []*task) []*task {
	waiting := tasksByAddress(tasks)
	var kept, removed []*task
	var visit func(model.Address)
	visit = func(address model.Address) {
		t := waiting[address]
		if t == nil {
			return
		}
		delete(waiting, address)
		used := slices.Concat(usedBy(t.Before, t.resource), usedBy(t.After, nil))
		for _, address := range slices.SortedFunc(slices.Values(used), model.Address.Compare) {
			visit(address)
		}
		if t.After == nil {
			removed = append(removed, t)
		} else {
			kept = append(kept, t)
		}
	}
	for _, t := range tasks {
		visit(t.Address)
	}
	slices.Reverse(removed)
	return append(kept, removed...)
}
