package state

import (
	"slices"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
)

var onePhase = dag.Plan{Phases: []dag.Phase{{ID: "a"}}}

func runAfter(signals ...Signal) *Run {
	run := New()
	for _, s := range slices.Concat([]Signal{{Event: started(onePhase, "")}}, signals) {
		run.Apply(Reduce(run, s))
	}
	return run
}

func starts(id string) Signal   { return Signal{Node: id, Try: 1, Event: NodeStarted{}} }
func succeeds(id string) Signal { return Signal{Node: id, Try: 1, Event: NodeSucceeded{}} }

func TestExtensionTakesItsPlace(t *testing.T) {
	fails := Signal{Node: "a", Try: 1, Event: NodeFailed{Error: fault.New(fault.Gates, "red")}}
	finishes := []Signal{starts("a"), succeeds("a"), starts(ResultID), succeeds(ResultID), {Event: BranchMoved{}}}
	for name, c := range map[string]struct {
		before        []Signal
		run           RunState
		added, result NodeState
	}{
		"while its need runs": {[]Signal{starts("a")}, Running, Pending, Pending},
		"after a failure":     {[]Signal{starts("a"), fails}, Interrupted, Blocked, Blocked},
		"after the run":       {finishes, Interrupted, Pending, Pending},
	} {
		run := runAfter(append(c.before, Signal{Event: amendment(onePhase, "")})...)
		checkInvariants(t, run)
		added, result := run.Node("added"), run.Node(ResultID)
		if run.State != c.run || added.State != c.added || result.State != c.result || result.Result != nil {
			t.Errorf("%s: the run is %s, the new node %s and the result %s", name, run.State, added.State, result.State)
		}
		if len(run.Spec.Plan.Phases) != 2 || len(onePhase.Phases) != 1 {
			t.Errorf("%s: the plan has the phases %v", name, run.Spec.Plan.Phases)
		}
	}
}

func TestExtensionThatIsNotTaken(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*Signal, *GraphExtended)
		want  Disposition
	}{
		"no vertex":           {func(_ *Signal, e *GraphExtended) { *e = GraphExtended{} }, Unexpected},
		"an unknown need":     {func(_ *Signal, e *GraphExtended) { e.Graph[0].Needs = []string{"x"} }, Unexpected},
		"a cycle":             {func(_ *Signal, e *GraphExtended) { e.Graph[0].Needs[0] = ResultID }, Unexpected},
		"no phase":            {func(_ *Signal, e *GraphExtended) { e.Phases = nil }, Unexpected},
		"not in the result":   {func(_ *Signal, e *GraphExtended) { e.Graph = e.Graph[:1] }, Unexpected},
		"from an earlier try": {func(s *Signal, _ *GraphExtended) { s.Node = "a" }, Stale},
		"a node under way": {func(_ *Signal, e *GraphExtended) {
			e.Graph = append(e.Graph, Vertex{ID: "a", Kind: AgentPhase})
		}, Rejected},
	} {
		var signal Signal
		extension := amendment(onePhase, "")
		c.spoil(&signal, &extension)
		signal.Event = extension
		if got := Reduce(runAfter(starts("a")), signal).Disposition; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
