package state

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
)

var (
	runStates = []RunState{
		Created, Running, Stopping, MovingBranch, ReviewOpen, Completed,
		Waiting, Limited, Failed, Interrupted, Archived,
	}
	nodeStates = []NodeState{
		Pending, Queued, RunningNode, AwaitingLimit, AwaitingAnswer, AwaitingApproval, Done, FailedNode, Blocked,
	}
	dispositions = []Disposition{Handled, Ignored, Stale, Rejected, Unexpected}
)

// isRunEvent reports whether e is addressed to the run, not to a node.
func isRunEvent(e Event) bool {
	switch e.(type) {
	case RunStarted, RunResumed, GraphExtended, StopRequested,
		BranchMoved, BranchRefused, PullRequestOpened, ReviewFinished, RunArchived:
		return true
	}
	return false
}

func started(plan dag.Plan, only string) RunStarted {
	return RunStarted{Spec: &Spec{Name: "r", Plan: plan, Only: only}, Graph: Graph(&plan, only)}
}

// amendment adds a phase after a plan's, or after the only one that is run.
func amendment(plan dag.Plan, only string) GraphExtended {
	added := Vertex{ID: "added", Kind: AgentPhase, Needs: []string{only}, For: "added"}
	if only != "" {
		return GraphExtended{Phases: []dag.Phase{{ID: added.ID, Needs: added.Needs}}, Graph: []Vertex{added}}
	}
	graph := Graph(&plan, "")
	result := graph[len(graph)-1]
	// A phase has one need at most, so the result keeps the others.
	added.Needs = result.Needs[:1]
	result.Needs = append([]string{added.ID}, result.Needs[1:]...)
	return GraphExtended{Phases: []dag.Phase{{ID: added.ID, Needs: added.Needs}}, Graph: []Vertex{added, result}}
}

// samples returns well-formed values of an event's type, one for each way that it can act.
func samples(e Event, plan dag.Plan, only string) []Event {
	switch e.(type) {
	case RunStarted:
		return []Event{started(plan, ""), started(plan, plan.Phases[0].ID)}
	case GraphExtended:
		return []Event{amendment(plan, only)}
	case BranchRefused:
		return []Event{BranchRefused{fault.New(fault.UnsafeGit, "moved")}}
	case NodeFailed:
		return []Event{NodeFailed{fault.New(fault.Gates, "red")}, NodeFailed{fault.New(fault.Limit, "spent")}}
	case NodeSucceeded:
		return []Event{NodeSucceeded{Result{Outcome: Ran, WorkID: "w"}}}
	}
	return []Event{e}
}

// signals returns every signal that could be sent to r, addressed to each node's current try.
func signals(r *Run, plan dag.Plan) (all []Signal) {
	var only string
	if r.Spec != nil {
		only = r.Spec.Only
	}
	for _, kind := range Events() {
		for _, e := range samples(kind, plan, only) {
			if isRunEvent(e) {
				all = append(all, Signal{Time: time.Unix(1, 0), Event: e})
				continue
			}
			for _, n := range r.Nodes {
				all = append(all, Signal{Time: time.Unix(1, 0), Node: n.ID, Try: n.Try, Event: e})
			}
		}
	}
	return all
}

func (r *Run) clone() *Run {
	c := *r
	c.Nodes = slices.Clone(r.Nodes)
	return &c
}

// explore visits every state that a run of plan can reach, with every signal.
func explore(plan dag.Plan, visit func(before, after *Run, s Signal, t Transition)) {
	key := func(r *Run) string {
		k := string(r.State)
		for _, n := range r.Nodes {
			k += fmt.Sprint(" ", n.State, n.Approved, n.Error)
		}
		return k
	}
	seen := map[string]bool{}
	for queue := []*Run{New()}; len(queue) > 0; queue = queue[1:] {
		before := queue[0]
		for _, s := range signals(before, plan) {
			t, after := Reduce(before, s), before.clone()
			after.Apply(t)
			visit(before, after, s, t)
			if k := key(after); !seen[k] {
				seen[k] = true
				queue = append(queue, after)
			}
		}
	}
}

// set is a set of names that prints in order.
type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }
