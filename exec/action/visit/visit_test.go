package visit

import (
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/state"
)

// runWith returns a run whose phases a, b, c and so on are in the given states. Each unfinished one has a worktree.
func runWith(t *testing.T, states ...state.NodeState) (*state.Run, []PhaseSession) {
	spec := &state.Spec{Name: "r"}
	for i := range states {
		spec.Plan.Phases = append(spec.Plan.Phases, dag.Phase{ID: string(rune('a' + i)), Prompt: "Work."})
	}
	run := state.New()
	started := state.RunStarted{Spec: spec, Graph: state.Graph(&spec.Plan, "")}
	run.Apply(state.Reduce(run, state.Signal{Event: started}))
	var sessions []PhaseSession
	for i, phase := range spec.Plan.Phases {
		n := run.Node(phase.ID)
		n.State = states[i]
		if n.State == state.Done {
			n.Result = &state.Result{}
		} else {
			n.Worktree = t.TempDir()
		}
		sessions = append(sessions, PhaseSession{Phase: n.ID, State: n.State})
	}
	return run, sessions
}

func TestMostUrgent(t *testing.T) {
	for want, states := range map[string][]state.NodeState{
		"d": {state.Done, state.RunningNode, state.AwaitingAnswer, state.FailedNode},
		"c": {state.Done, state.RunningNode, state.AwaitingAnswer, state.Done},
		"a": {state.RunningNode, state.Done},
		"b": {state.Done, state.Done},
	} {
		n, err := MostUrgent(runWith(t, states...))
		if err != nil {
			t.Fatal(err)
		}
		if n.ID != want {
			t.Errorf("of %v, got %s, want %s", states, n.ID, want)
		}
	}
}

func TestWorktreeOfAnUnfinishedRun(t *testing.T) {
	for want, states := range map[string][]state.NodeState{
		"c": {state.Done, state.RunningNode, state.FailedNode, state.FailedNode},
		"b": {state.Done, state.RunningNode, state.RunningNode},
	} {
		run, _ := runWith(t, states...)
		if dir, err := Worktree(run, ""); err != nil || dir != run.Node(want).Worktree {
			t.Errorf("of %v, got %s, which is not the worktree of %s (%v)", states, dir, want, err)
		}
		if dir, err := Worktree(run, "a"); err == nil {
			t.Errorf("a finished phase has the worktree %s", dir)
		}
	}
}
