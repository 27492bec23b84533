package view

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/state"
)

func TestTimelineLeavesOutTheTimeAfterACrash(t *testing.T) {
	spec := &state.Spec{Plan: dag.Plan{Phases: []dag.Phase{{ID: "long"}, {ID: "short"}}}}
	at := func(second int64, node string, try int, event state.Event) state.Signal {
		return state.Signal{Time: time.Unix(second, 0), Node: node, Try: try, Event: event}
	}
	history := []state.Signal{
		at(0, "", 0, state.RunStarted{Spec: spec, Graph: state.Graph(&spec.Plan, "")}),
		at(1, "long", 1, state.NodeStarted{}),
		at(1, "short", 1, state.NodeStarted{}),
		at(2, "long", 1, state.CallStarted{Step: state.Work}),
		at(5, "short", 1, state.NodeSucceeded{}),
		at(9000, "", 0, state.RunResumed{}),
		at(9001, "long", 2, state.NodeStarted{}),
		at(9004, "long", 2, state.NodeSucceeded{}),
		at(9004, state.ResultID, 1, state.NodeStarted{}),
		at(9005, state.ResultID, 1, state.NodeSucceeded{}),
	}
	run := state.New()
	for _, sig := range history {
		run.Apply(state.Reduce(run, sig))
	}
	want := Timeline{
		Seconds:      10,
		Resumes:      []float64{5},
		CriticalPath: []string{"long", state.ResultID},
		Tracks: []Track{
			{"long", []Span{
				{"queued", 0, 1, 0}, {"checkout", 1, 2, 0}, {"work", 2, 5, 0},
				{"queued", 5, 6, 0}, {"checkout", 6, 9, 0},
			}},
			{"short", []Span{{"queued", 0, 1, 0}, {"checkout", 1, 5, 0}}},
			{state.ResultID, []Span{{"queued", 9, 9, 0}, {"checkout", 9, 10, 0}}},
		},
	}
	if diff := cmp.Diff(want, Of(run).Timeline(history)); diff != "" {
		t.Error(diff)
	}
}
