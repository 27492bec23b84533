// Package view is the one account of a run. Every figure that phax shows of a run (a cost, a count,
// a time, a node's state, why it waits) is worked out here; other packages only put it into words or JSON.
package view

import (
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// Run is a run as it is shown. It has its own copy of the state, so it can be read while the run goes on.
type Run struct {
	state.Header
	// Nodes are in the state's order, which says nothing of their kinds or needs. See Order.
	Nodes []Node
	// Tip is the commit that the run's branch has now, or "" if it has none.
	Tip git.ID
	// Stop says why the run is not finished and what goes on. It is nil if the run is live or finished.
	Stop *fault.Error

	index map[string]int
	// resumed is when Update saw the run start or last resume.
	resumed time.Time
}

// Of returns the view of a run that has started, and takes its branch to be where the run left it.
func Of(run *state.Run) *Run {
	v := &Run{}
	v.copyHeader(run)
	v.copyNodes(run)
	return v
}

// Node returns the node with the given id, or nil.
func (v *Run) Node(id string) *Node {
	if i, ok := v.index[id]; ok {
		return &v.Nodes[i]
	}
	return nil
}

func (v *Run) copyHeader(run *state.Run) {
	v.Header = run.Header
	v.Tip = git.ID(run.Commit)
	v.Stop = run.Stop()
}

// copyNodes replaces all nodes. What is known of the calls under way is kept.
func (v *Run) copyNodes(run *state.Run) {
	nodes := make([]Node, len(run.Nodes))
	index := make(map[string]int, len(nodes))
	for i := range run.Nodes {
		n := &nodes[i]
		n.Index = i
		n.set(run, run.Nodes[i])
		if before := v.Node(n.ID); before != nil && n.Calling {
			n.Call = before.Call
		}
		index[n.ID] = i
	}
	v.Nodes, v.index = nodes, index
	phases := run.Spec.Plan.Phases
	for i := range phases {
		if n := v.Node(phases[i].ID); n != nil {
			n.planned = &phases[i]
		}
	}
}
