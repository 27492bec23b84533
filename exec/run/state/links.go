package state

// newGraph returns a run of the given nodes, with the links between them. It reports
// false for nodes that are no graph: two of one id, a need that is none of them, or a cycle.
func newGraph(nodes []Node) (*Run, bool) {
	r := &Run{Nodes: nodes, index: make(map[string]int, len(nodes)), dependents: make([][]int, len(nodes))}
	for i := range nodes {
		r.index[nodes[i].ID] = i
	}
	for i := range nodes {
		n := &nodes[i]
		n.unmet = 0
		for _, need := range n.Needs {
			j, known := r.index[need]
			if !known {
				return nil, false
			}
			r.dependents[j] = append(r.dependents[j], i)
			if nodes[j].State != Done {
				n.unmet++
			}
		}
	}
	return r, len(r.index) == len(nodes) && !r.hasCycle()
}

// hasCycle takes away the nodes whose needs are all gone, and reports whether any are left.
func (r *Run) hasCycle() bool {
	needs := make([]int, len(r.Nodes))
	var free []int
	for i := range r.Nodes {
		needs[i] = len(r.Nodes[i].Needs)
		if needs[i] == 0 {
			free = append(free, i)
		}
	}
	for next := 0; next < len(free); next++ {
		for _, dependent := range r.dependents[free[next]] {
			needs[dependent]--
			if needs[dependent] == 0 {
				free = append(free, dependent)
			}
		}
	}
	return len(free) < len(r.Nodes)
}

// withDependents returns the places of vertices, and of all the nodes that need one of them, directly or not.
func (r *Run) withDependents(vertices []Vertex) (places []int) {
	seen := map[int]bool{}
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		places = append(places, i)
		for _, dependent := range r.dependents[i] {
			visit(dependent)
		}
	}
	for _, v := range vertices {
		visit(r.index[v.ID])
	}
	return places
}

// withNeeds returns the ids of a node and of all that it needs, directly or not.
func (r *Run) withNeeds(id string) map[string]bool {
	found := map[string]bool{}
	var visit func(string)
	visit = func(id string) {
		n := r.Node(id)
		if n == nil || found[id] {
			return
		}
		found[id] = true
		for _, need := range n.Needs {
			visit(need)
		}
	}
	visit(id)
	return found
}
