package state

import (
	"slices"

	"phax.dev/phax/eval/dag"
)

// A run that is going takes the new nodes at once. Any other waits for a resume, as after a reset.
func (e GraphExtended) reduce(d *draft) Disposition {
	if d.State == Created || d.State == Archived || d.State == MovingBranch {
		return Rejected
	}
	if d.signal.Node != "" {
		if sender := d.onNode(RunningNode, func(*Node) {}); sender != Handled {
			return sender
		}
	}
	spec := e.specAfter(*d.Spec)
	extended, ok := newGraph(e.nodesAfter(d.run))
	if !ok || len(e.Graph) == 0 || !extended.holdsAllOf(spec) {
		return Unexpected
	}
	reopened := extended.withDependents(e.Graph)
	for _, i := range reopened {
		if extended.Nodes[i].State.busy() {
			return Rejected
		}
	}
	d.run = extended
	d.Spec = spec
	if !d.State.Live() {
		d.State = Interrupted
		d.Error = nil
	}
	for _, i := range reopened {
		d.reopen(i)
	}
	for i := range extended.Nodes {
		if n := d.peek(i); n.State == FailedNode || n.State == Blocked {
			d.block(n)
		}
	}
	for _, i := range reopened {
		d.offer(d.edit(i))
	}
	return Handled
}

// nodesAfter returns a run's nodes with the event's vertices in place of, or after, them.
func (e GraphExtended) nodesAfter(r *Run) []Node {
	nodes := slices.Clone(r.Nodes)
	for _, v := range e.Graph {
		if i, replaces := r.index[v.ID]; replaces {
			nodes[i].Vertex = v
		} else {
			nodes = append(nodes, Node{Vertex: v, State: Pending})
		}
	}
	return nodes
}

// specAfter returns spec with the event's phases in place of, or after, its plan's.
func (e GraphExtended) specAfter(spec Spec) *Spec {
	phases := slices.Clone(spec.Plan.Phases)
	index := make(map[string]int, len(phases))
	for i, p := range phases {
		index[p.ID] = i
	}
	for _, p := range e.Phases {
		if i, replaces := index[p.ID]; replaces {
			phases[i] = p
		} else {
			phases = append(phases, p)
		}
	}
	spec.Plan.Phases = phases
	return &spec
}

// holdsAllOf reports whether each phase of the graph is in the plan, and each phase of the plan leads
// to the result. Without that, the run could end well with a phase that is not on its branch.
func (r *Run) holdsAllOf(spec *Spec) bool {
	planned := map[string]bool{}
	for _, p := range spec.Plan.Phases {
		planned[p.ID] = true
	}
	for i := range r.Nodes {
		if n := &r.Nodes[i]; n.Kind.IsPhase() && !planned[n.ID] {
			return false
		}
	}
	if spec.Only != "" {
		return true
	}
	inResult := r.withNeeds(ResultID)
	return !slices.ContainsFunc(spec.Plan.Phases, func(p dag.Phase) bool { return !inResult[p.ID] })
}
