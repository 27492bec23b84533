package state

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/eval/dag"
)

func TestMain(m *testing.M) {
	// A seed on the command line replaces this one.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// plans draws acyclic plans whose file order is not an order of execution.
func plans(t *rapid.T) dag.Plan {
	phases := make([]dag.Phase, rapid.IntRange(1, 8).Draw(t, "phases"))
	for i := range phases {
		phases[i] = dag.Phase{ID: fmt.Sprint("p", i), Approve: rapid.IntRange(0, 5).Draw(t, "approve") == 0}
		for j := range i {
			if rapid.IntRange(0, 2).Draw(t, "need") == 0 {
				phases[i].Needs = append(phases[i].Needs, phases[j].ID)
			}
		}
	}
	return dag.Plan{Phases: rapid.Permutation(phases).Draw(t, "order")}
}

type failer interface{ Fatalf(string, ...any) }

func checkInvariants(t failer, r *Run) {
	busy := 0
	for _, n := range r.Nodes {
		unmet := len(slices.DeleteFunc(slices.Clone(n.Needs), func(id string) bool { return r.Node(id).State == Done }))
		switch {
		case unmet != n.unmet:
			t.Fatalf("%s counts %d unmet needs, and has %d", n.ID, n.unmet, unmet)
		case unmet > 0 && n.State != Pending && n.State != Blocked:
			t.Fatalf("%s is %s before its needs are done", n.ID, n.State)
		case r.State == Running && n.State == Pending && unmet == 0:
			t.Fatalf("%s is ready and was not queued", n.ID)
		case n.State != Done && (r.State == MovingBranch || r.State == ReviewOpen || r.State == Completed):
			t.Fatalf("the run is %s while %s is %s", r.State, n.ID, n.State)
		case n.State == Done && n.Approve && n.Approved == "":
			t.Fatalf("%s is done without its approval", n.ID)
		case n.State.busy():
			busy++
		}
	}
	if busy != r.busy || busy == 0 && (r.State == Running || r.State == Stopping) {
		t.Fatalf("the run is %s and counts %d busy nodes, of %d", r.State, r.busy, busy)
	}
	stopped := slices.Contains([]RunState{Waiting, Limited, Failed, Interrupted}, r.State)
	if stopped && r.Stop().Next == "" {
		t.Fatalf("the state %s has no way on", r.State)
	}
}

func movesOn(run *Run, s Signal) bool {
	t := Reduce(run, s)
	switch s.Event.(type) {
	case PhaseReset, RunArchived:
		return false
	case NodeStarted, GraphExtended:
		return t.Disposition == Handled
	}
	return len(t.Commands) > 0
}

func TestReducerUnderAnySignals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, run, replayed := plans(t), New(), New()
		for range 60 {
			all := signals(run, plan)
			if rapid.IntRange(0, 9).Draw(t, "wild") > 0 {
				// Most signals are stale, so most draws favour those that move the run on.
				moving := slices.DeleteFunc(slices.Clone(all), func(s Signal) bool { return !movesOn(run, s) })
				if len(moving) > 0 {
					all = moving
				}
			}
			s, before := rapid.SampledFrom(all).Draw(t, "signal"), run.clone()
			tr := Reduce(run, s)
			if !reflect.DeepEqual(run, before) {
				t.Fatalf("Reduce changed the run on %s", Name(s.Event))
			}
			run.Apply(tr)
			checkInvariants(t, run)

			var stored Signal
			text, err := json.Marshal(s)
			if err != nil || json.Unmarshal(text, &stored) != nil {
				t.Fatalf("%s does not survive JSON: %v", Name(s.Event), err)
			}
			replayed.Apply(Reduce(replayed, stored))
			for i, n := range run.Nodes {
				if replayed.State != run.State || replayed.Nodes[i].State != n.State {
					t.Fatalf("a replay of %s gives another state", Name(s.Event))
				}
			}
		}
	})
}

func TestSignalFromEarlierTryIsStale(t *testing.T) {
	run := New()
	for _, s := range []Signal{
		{Event: started(dag.Plan{Phases: []dag.Phase{{ID: "a"}}}, "")},
		{Node: "a", Try: 1, Event: NodeStarted{}},
		{Event: RunResumed{}},
		{Node: "a", Try: 2, Event: NodeStarted{}},
	} {
		run.Apply(Reduce(run, s))
	}
	for try, want := range []Disposition{Stale, Stale, Handled, Unexpected} {
		if got := Reduce(run, Signal{Node: "a", Try: try, Event: NodeSucceeded{}}).Disposition; got != want {
			t.Errorf("a result from try %d is %s, want %s", try, got, want)
		}
	}
}

func TestGraphKeepsExactlyThePlansOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := plans(t)
		graph := Graph(&plan, "")
		declared, laidOut, rank := map[string][]string{}, map[string][]string{}, map[string]int{}
		for _, p := range plan.Phases {
			declared[p.ID] = p.Needs
			declared[ResultID] = append(declared[ResultID], p.ID)
		}
		for _, v := range graph {
			laidOut[v.ID], rank[v.ID] = v.Needs, v.Rank
		}
		var phasesBefore func(needs map[string][]string, id string) set
		phasesBefore = func(needs map[string][]string, id string) set {
			all := set{}
			for _, need := range needs[id] {
				if _, isPhase := declared[need]; isPhase {
					all[need] = true
				}
				for earlier := range phasesBefore(needs, need) {
					all[earlier] = true
				}
			}
			return all
		}
		for _, v := range graph {
			got, want := phasesBefore(laidOut, v.ID), phasesBefore(declared, v.ID)
			if v.Kind != Join && !reflect.DeepEqual(got, want) {
				t.Fatalf("%s comes after %v, want %v", v.ID, got.sorted(), want.sorted())
			}
			for _, a := range v.Needs {
				comesAfterA := func(b string) bool { return phasesBefore(laidOut, b)[a] }
				if rank[a] < v.Rank || slices.ContainsFunc(v.Needs, comesAfterA) {
					t.Fatalf("%s has the need %s, which is needless or ranked too low", v.ID, a)
				}
			}
		}
	})
}
