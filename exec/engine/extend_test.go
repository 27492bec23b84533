package engine_test

import (
	"context"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// afterA adds the phase b between the phase a and the result.
func afterA() state.GraphExtended {
	result := state.ResultVertex()
	result.Needs = []string{"b"}
	added := state.Vertex{ID: "b", Kind: state.AgentPhase, Needs: []string{"a"}, For: "b"}
	return state.GraphExtended{Phases: []dag.Phase{agentPhase("b", "a")}, Graph: []state.Vertex{added, result}}
}

// finder is an executor whose phase a finds more work.
type finder struct{ engine.Executor }

func (f finder) Run(ctx context.Context, job *work.Job, emit func(state.Event)) state.Event {
	if job.Node.ID == "a" {
		emit(afterA())
	}
	return f.Executor.Run(ctx, job, emit)
}

func TestNodeExtendsItsRun(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"))
	run, err := p.drive(t.Context(), func(e *engine.Engine) (*engine.Driver, error) {
		run, err := e.Prepare(t.Context(), p.request)
		run.Remote = finder{e.Runner}
		return run, err
	})
	p.ended(run, err, state.ReviewOpen)
	wantCalls(t, p.agent, "a.work", "b.work")
	p.wantResult(gittest.Files{"a": "a\n", "b": "b\n"})
}

func TestFinishedRunIsExtended(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"))
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "a.work")
	p.withEngine(func(e *engine.Engine) {
		journal, err := e.Store.Open("plan")
		gittest.Check(t, err)
		defer journal.Close()
		_, err = journal.Dispatch(state.Signal{Event: afterA()})
		gittest.Check(t, err)
	})
	p.resume(state.RunResumed{}, state.ReviewOpen)
	wantCalls(t, p.agent, "b.work")
	p.wantResult(gittest.Files{"a": "a\n", "b": "b\n"})
}
