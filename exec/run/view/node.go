package view

import (
	"cmp"
	"fmt"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// Node is a phase, a join or the result, as it is shown.
type Node struct {
	state.Node
	// Index is its place in the run's Nodes.
	Index int
	// Request is what it waits for a person to do, or nil.
	Request *fault.Error
	// Call is the news from its agent's call, while that is under way. Only Update learns of it.
	Call Call

	planned *dag.Phase
}

// Call is the news from an agent's call that has not ended. No journal holds it.
type Call struct {
	Activity    string
	EstimateUSD float64
}

// NodeOf returns the view of one node, without the cost of viewing the whole run. It knows nothing of the plan.
func NodeOf(run *state.Run, n state.Node) *Node {
	viewed := &Node{Index: run.Index(n.ID)}
	viewed.set(run, n)
	return viewed
}

func (n *Node) set(run *state.Run, to state.Node) {
	n.Node = to
	n.Request = run.Request(to)
}

// Planned returns what the plan says of a phase. For any other node all its fields are empty.
func (n *Node) Planned() dag.Phase {
	if n.planned == nil {
		return dag.Phase{}
	}
	return *n.planned
}

// longestJoinID is the longest id of a join, in bytes, that a column shows.
const longestJoinID = 16

// Name is the node's id, unless that is a join's and too long for a column.
func (n *Node) Name() string {
	if n.Kind == state.Join && len(n.ID) > longestJoinID {
		return fmt.Sprintf("(join of %d)", len(n.Needs))
	}
	return n.ID
}

// Word is the node's group, or its outcome once it is done.
func (n *Node) Word() string {
	if n.Group() == Done {
		return string(n.Result.Outcome)
	}
	return string(n.Group())
}

// CurrentStep is what a running node is doing. Until it reports a step, it is getting its worktree.
func (n *Node) CurrentStep() state.Step { return cmp.Or(n.Step, state.Checkout) }

// Flags are what a reviewer should know of a finished node.
func (n *Node) Flags() []string {
	if n.Result == nil {
		return nil
	}
	return n.Result.Flags
}

// Elapsed returns how long the node's last try took, or has taken so far.
func (n *Node) Elapsed() time.Duration {
	switch {
	case n.Started.IsZero():
		return 0
	case n.Ended.IsZero():
		return time.Since(n.Started).Round(time.Millisecond)
	}
	return n.Ended.Sub(n.Started).Round(time.Millisecond)
}
