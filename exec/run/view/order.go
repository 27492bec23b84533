package view

import "slices"

// Dependents returns, by each node's Index, the nodes that need it.
func (v *Run) Dependents() [][]*Node {
	dependents := make([][]*Node, len(v.Nodes))
	for i := range v.Nodes {
		for _, need := range v.Nodes[i].Needs {
			dependents[v.index[need]] = append(dependents[v.index[need]], &v.Nodes[i])
		}
	}
	return dependents
}

// Order returns the nodes with each after its needs. It follows a branch
// to its end before it begins the next, so that a chain stays together.
func (v *Run) Order() []*Node {
	// ready is a stack, so nodes go on it backwards.
	var ready []*Node
	for i := len(v.Nodes) - 1; i >= 0; i-- {
		if n := &v.Nodes[i]; len(n.Needs) == 0 {
			ready = append(ready, n)
		}
	}
	dependents := v.Dependents()
	needsListed := make([]int, len(v.Nodes))
	order := make([]*Node, 0, len(v.Nodes))
	for len(ready) > 0 {
		n := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		order = append(order, n)
		for _, next := range slices.Backward(dependents[n.Index]) {
			needsListed[next.Index]++
			if needsListed[next.Index] == len(next.Needs) {
				ready = append(ready, next)
			}
		}
	}
	return order
}
