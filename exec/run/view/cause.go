package view

import (
	"cmp"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// Cause says why a node has failed or waits.
type Cause struct {
	Message string
	// Detail is the failure's output, or the agent's question.
	Detail string
	// Next is the command that ends the failure or the wait. It is "" if time or a resume does.
	Next string
}

// Cause returns why the node has failed or waits, or nil if it does neither.
func (n *Node) Cause() *Cause {
	switch {
	case n.State == state.FailedNode:
		return &Cause{Message: n.Label() + ": " + n.Error.Message, Detail: n.Error.Detail, Next: n.Error.Next}
	case n.State == state.AwaitingLimit:
		return &Cause{Message: n.Label() + ": " + AtLimit(n.Provider, n.Until)}
	case n.Request != nil:
		return &Cause{Message: n.Request.Message, Detail: n.Request.Detail, Next: n.Request.Next}
	}
	return nil
}

// StoppedBy returns the node whose Cause the run's Stop gives, or nil if that is about no node.
func (v *Run) StoppedBy() *Node {
	if v.Stop == nil || v.Error != nil {
		return nil
	}
	for i := range v.Nodes {
		if n := &v.Nodes[i]; n.leavesRunIn() == v.State {
			return n
		}
	}
	return nil
}

// leavesRunIn returns the state in which a run would stop for this node alone, or "" if it would not.
func (n *Node) leavesRunIn() state.RunState {
	switch {
	case n.Request != nil:
		return state.Waiting
	case n.State != state.FailedNode:
		return ""
	case n.Error.Kind == fault.Limit:
		return state.Limited
	}
	return state.Failed
}

// AtLimit says that a provider's usage limit is reached, and until when if that is known.
func AtLimit(provider string, until time.Time) string {
	text := cmp.Or(provider, "the provider") + " is at its usage limit"
	if until.IsZero() {
		return text
	}
	return text + " until " + until.Local().Format("Jan 2 15:04 MST")
}
