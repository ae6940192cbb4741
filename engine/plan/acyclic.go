package plan

// edge asks that one step come before another.
type edge struct{ first, later int }

// addUnlessCyclic adds as many of the edges as leave the graph without a cycle. Only an edge inside a strongly
// connected component can close one, so only those are tried one by one.
func (g *stepGraph) addUnlessCyclic(edges []edge) {
	if len(edges) == 0 {
		return
	}
	extra := map[int][]int{}
	for _, e := range edges {
		extra[e.later] = append(extra[e.later], e.first)
	}
	component := g.components(extra)
	var doubtful []edge
	for _, e := range edges {
		if component[e.first] == component[e.later] {
			doubtful = append(doubtful, e)
		} else {
			g.steps[e.later].After = append(g.steps[e.later].After, e.first)
		}
	}
	seen := make([]int, len(g.steps))
	for round, e := range doubtful {
		var waitsForLater func(step int) bool
		waitsForLater = func(step int) bool {
			if step == e.later {
				return true
			}
			seen[step] = round + 1
			for _, before := range g.steps[step].After {
				if seen[before] != round+1 && component[before] == component[step] && waitsForLater(before) {
					return true
				}
			}
			return false
		}
		if !waitsForLater(e.first) {
			g.steps[e.later].After = append(g.steps[e.later].After, e.first)
		}
	}
}

// components numbers the strongly connected components of the graph with extra edges, by Tarjan's method.
func (g *stepGraph) components(extra map[int][]int) []int {
	entered, component := make([]int, len(g.steps)), make([]int, len(g.steps))
	var open []int
	clock := 0
	var visit func(step int) int
	visit = func(step int) int {
		clock++
		entered[step] = clock
		lowest, depth := clock, len(open)
		open = append(open, step)
		for _, edges := range [][]int{g.steps[step].After, extra[step]} {
			for _, before := range edges {
				if entered[before] == 0 {
					lowest = min(lowest, visit(before))
				} else if component[before] == 0 {
					lowest = min(lowest, entered[before])
				}
			}
		}
		if lowest == entered[step] {
			for _, member := range open[depth:] {
				component[member] = lowest
			}
			open = open[:depth]
		}
		return lowest
	}
	for step := range g.steps {
		if entered[step] == 0 {
			visit(step)
		}
	}
	return component
}
