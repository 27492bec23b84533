package view

import "phax.dev/phax/exec/run/state"

// Group is the word that a node's state is shown and counted under. All kinds of waiting are one group.
type Group string

// The groups.
const (
	Failed  Group = "failed"
	Waiting Group = "waiting"
	Running Group = "running"
	Done    Group = "done"
	Queued  Group = "queued"
	Pending Group = "pending"
	Blocked Group = "blocked"
)

// Groups returns every group, those that need a person first.
func Groups() []Group { return []Group{Failed, Waiting, Running, Done, Queued, Pending, Blocked} }

// Group returns the group of the node's state.
func (n *Node) Group() Group {
	switch n.State {
	case state.AwaitingAnswer, state.AwaitingApproval, state.AwaitingLimit:
		return Waiting
	}
	// A node whose test edits wait for approval is done only to its dependents.
	if n.Request != nil {
		return Waiting
	}
	return Group(n.State)
}

// Tally counts nodes by their group.
type Tally map[Group]int

// Phases counts a run's phases. Joins and the result are no phases.
type Phases struct {
	Total  int
	Groups Tally
	// Outcomes counts those that are done.
	Outcomes map[state.Outcome]int
}

// Phases counts the phases that the run has now.
func (v *Run) Phases() Phases {
	phases := Phases{Groups: Tally{}, Outcomes: map[state.Outcome]int{}}
	for i := range v.Nodes {
		n := &v.Nodes[i]
		if !n.Kind.IsPhase() {
			continue
		}
		phases.Total++
		phases.Groups[n.Group()]++
		if n.Group() == Done {
			phases.Outcomes[n.Result.Outcome]++
		}
	}
	return phases
}
