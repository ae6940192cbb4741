package forma

import (
	"context"
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// resolver finds the stack of a reference that names none. A resource that takes its file's stack cannot know which
// file will list it, so its references carry only a type and a label.
type resolver struct {
	graph *importGraph
	// namesakes holds the resources under their address without its stack.
	namesakes map[model.Address][]typedResource
	answers   map[question]answer
}

// question is a reference with the place that it is made from.
type question struct {
	file, stack string
	wanted      model.Address
}

// answer is an address, or why there is none.
type answer struct {
	address model.Address
	fault   string
}

func resolveReferences(ctx context.Context, a *assembly, graph *importGraph) error {
	r := &resolver{graph: graph, namesakes: map[model.Address][]typedResource{}, answers: map[question]answer{}}
	for _, resource := range a.forma.Resources {
		name := resource.Address
		name.Stack = ""
		r.namesakes[name] = append(r.namesakes[name], a.resources[resource.Address])
	}
	var problems model.Problems
	var failure error
	for _, resource := range a.forma.Resources {
		complete := func(wanted model.Address) model.Address {
			var found answer
			if failure == nil {
				found, failure = r.resolve(ctx, question{resource.Position.File, resource.Address.Stack, wanted})
			}
			if found.fault != "" {
				problems = append(problems, model.Problem{Position: resource.Position, Address: resource.Address, Message: found.fault})
			}
			return found.address
		}
		resource.Properties = model.RewriteIn(resource.Properties, func(reference model.Reference) model.Value {
			reference.Address = complete(reference.Address)
			return reference
		})
		dependencies := resource.Options.DependsOn
		for i := range dependencies {
			dependencies[i] = complete(dependencies[i])
		}
		slices.SortFunc(dependencies, model.Address.Compare)
		resource.Options.DependsOn = slices.Compact(dependencies)
	}
	if failure != nil {
		return failure
	}
	return problems.Err()
}

func (r *resolver) resolve(ctx context.Context, q question) (answer, error) {
	if q.wanted.Stack != "" {
		if !isAddress(q.wanted) {
			return answer{fault: fmt.Sprintf("it refers to %q, which no resource can have as its address", q.wanted)}, nil
		}
		return answer{address: q.wanted}, nil
	}
	candidates := r.namesakes[q.wanted]
	if len(candidates) == 1 && (candidates[0].Position.File == q.file || candidates[0].Address.Stack == q.stack) {
		return answer{address: candidates[0].Address}, nil
	}
	found, ok := r.answers[q]
	if ok {
		return found, nil
	}
	if len(candidates) > 0 {
		if err := r.graph.load(ctx); err != nil {
			return answer{}, err
		}
	}
	r.answers[q] = r.choose(q, candidates)
	return r.answers[q], nil
}

func isAddress(address model.Address) bool {
	return checkStackLabel(address.Stack) == nil && isTypeName(address.Type) && checkLabel(address.Label) == nil
}

// choose takes the one candidate that the referring file can have meant. A namesake that the file cannot reach is
// never taken, or a resource that was left out of dev would silently become the one in prod.
func (r *resolver) choose(q question, candidates []typedResource) answer {
	var possible, neighbour []model.Address
	for _, candidate := range candidates {
		if candidate.Position.File == q.file || r.graph.couldShare(q.file, candidate.Position.File, candidate.class) {
			possible = append(possible, candidate.Address)
		} else if candidate.Address.Stack == q.stack {
			neighbour = append(neighbour, candidate.Address)
		}
	}
	if possible == nil {
		possible = neighbour
	}
	name := fmt.Sprintf("%s %q", q.wanted.Type, q.wanted.Label)
	switch len(possible) {
	case 0:
		return answer{fault: "it refers to " + name + ", which is not declared: " +
			"list that resource in the forma, or set its stack if it belongs to another"}
	case 1:
		return answer{address: possible[0]}
	}
	stacks := make([]string, len(possible))
	for i, address := range possible {
		stacks[i] = address.Stack
	}
	return answer{fault: fmt.Sprintf("it refers to %s, which could be the one in any of the stacks %s: "+
		"set stack on that resource, where it is made", name, someOf(stacks))}
}
