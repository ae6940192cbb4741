package templates

import (
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// Past these sizes a graph tells less than the list above it.
const (
	maxNodes = 24
	maxEdges = 48
)

// graph shows how replacements spread. It has no edges when none does.
type graph struct {
	Nodes []node
	Edges []edge
	// Omitted counts the affected resources that are not drawn.
	Omitted int
}

type node struct {
	Label, Kind string
	// Stack is set where it differs from that of the cascade's root.
	Stack    string
	Replaced bool
	Root     bool
}

type edge struct {
	From, To int
	Replaces bool
}

func newGraph(cascades []Cascade, changes []*model.Change) graph {
	var g graph
	var drawn []*model.Change
	at := byAddress(changes)
	index := map[model.Address]int{}
	add := func(change, root *model.Change) {
		if _, seen := index[change.Address]; seen {
			return
		}
		index[change.Address] = len(index)
		if len(drawn) == maxNodes {
			g.Omitted++
			return
		}
		drawn = append(drawn, change)
		g.Nodes = append(g.Nodes, newNode(change, root))
	}
	for _, cascade := range cascades {
		if len(cascade.Dependents) == 0 {
			continue
		}
		members := append([]*model.Change{cascade.Root}, cascade.Dependents...)
		for _, member := range members {
			add(member, cascade.Root)
		}
		for _, member := range members {
			for _, address := range member.Updates {
				if updated := at[address]; updated != nil {
					add(updated, cascade.Root)
				}
			}
		}
	}
	g.connect(drawn)
	return g
}

// connect draws each resource's own cause first, so that the cap on edges leaves none of them unexplained.
func (g *graph) connect(drawn []*model.Change) {
	var others []edge
	for to, dependent := range drawn {
		for from, change := range drawn {
			link := edge{from, to, dependent.Action == model.Replace}
			switch {
			case dependent.Cause.Via == change.Address:
				g.Edges = append(g.Edges, link)
			case slices.Contains(change.Takes, dependent.Address), slices.Contains(change.Updates, dependent.Address):
				others = append(others, link)
			}
		}
	}
	g.Edges = list[edge](append(g.Edges, others...)).First(maxEdges)
}

func newNode(change, root *model.Change) node {
	address := change.Address
	result := node{
		Label: address.Label, Kind: address.Type[strings.LastIndex(address.Type, ":")+1:],
		Replaced: change.Action == model.Replace, Root: change == root,
	}
	if address.Stack != root.Address.Stack {
		result.Stack = address.Stack
	}
	return result
}
