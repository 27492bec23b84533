package engine_test

import (
	"context"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent/agenttest"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
)

func TestBudgetStopsCallsButNotPaidWork(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"), agentPhase("b", "a"), agentPhase("c", "b"))
	p.request.Spec.BudgetUSD = 1.5 * agenttest.CostUSD
	run := p.run(state.Limited)
	wantCalls(t, p.agent, "a.work", "b.work")
	wantFault(t, run.Node("c").Error, fault.Limit, "the run's budget is spent")
	if b := run.Node("b"); b.State != state.Done {
		t.Errorf("the phase that went over the budget is %s", b.State)
	}

	p.resume(state.RunResumed{}, state.Limited)
	wantCalls(t, p.agent)
	run = p.resume(state.RunResumed{BudgetUSD: 10}, state.ReviewOpen)
	wantCalls(t, p.agent, "c.work")
	if want := 3 * agenttest.CostUSD; run.Usage.CostUSD != want {
		t.Errorf("the run cost %v, want %v", run.Usage.CostUSD, want)
	}
}

// overspends is an agent whose first call spends $5 and never ends.
const overspends = `if ! test -e half; then echo half >half; progress 5; exec sleep 600; fi`

func TestRunBudgetStopsACallUnderWay(t *testing.T) {
	p := newProject(t, overspends, agentPhase("a"))
	p.request.Spec.BudgetUSD = 1
	run := p.run(state.Limited)
	wantFault(t, run.Node("a").Error, fault.Limit, "the run's budget is spent")
	if run.Usage.CostUSD != 5 {
		t.Errorf("the stopped call is counted as %v, want 5", run.Usage.CostUSD)
	}
	p.resume(state.RunResumed{BudgetUSD: 10}, state.ReviewOpen)
	p.wantResult(gittest.Files{"half": "half\n"})
}

func TestPhaseBudgetStopsOnlyItsPhase(t *testing.T) {
	script := `if test "$PHAX_PHASE" = a; then ` + overspends + "; fi; " + writesItsFile
	p := newProject(t, script, agentPhase("a"), agentPhase("b"))
	p.plan().Phases[0].BudgetUSD = 1
	wantFault(t, p.run(state.Limited).Node("a").Error, fault.Limit, "its budget of $1.00 is spent")
	wantCalls(t, p.agent, "b.work")

	p.run(state.Limited)
	wantCalls(t, p.agent)
	p.plan().Phases[0].BudgetUSD = 10
	p.run(state.ReviewOpen)
	p.wantResult(gittest.Files{"half": "half\n", "a": "a\n", "b": "b\n"})
}

func TestBudgetNeedsAPrice(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"))
	for i := range p.agent.CLI.Declared.Events {
		p.agent.CLI.Declared.Events[i].CostUSD = ""
	}
	p.request.Spec.BudgetUSD = 1
	p.wantRefusal(fault.Preflight, "has no known price")
}

func TestUsageLimitFailsOverWithTheWorkSoFar(t *testing.T) {
	p := newProject(t, "echo half >half; limited", agentPhase("a"), agentPhase("b", "a"))
	second := p.addSpare(writesItsFile)
	run := p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "a.limited")
	wantCalls(t, second, "a.work", "b.work")
	p.wantResult(gittest.Files{"half": "half\n", "a": "a\n", "b": "b\n"})
	if got := run.Node("a").Result.Provider; got != spare {
		t.Errorf("the work is credited to %s", got)
	}
}

func TestUsageLimitIsWaitedOut(t *testing.T) {
	p := newProject(t, `test -e half || { echo half >half; limited; }`, agentPhase("a"))
	p.request.Spec.Config.Agent.Backoff = dag.Duration(time.Millisecond)
	p.request.Spec.Config.Agent.MaxWait = patience
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "a.limited", "a.work")
}

func TestUsageLimitPastMaxWaitStopsTheRun(t *testing.T) {
	p := newProject(t, "limited", agentPhase("a"), agentPhase("b"), commandPhase("c", "touch c"))
	second := p.addSpare("limited")
	run := p.run(state.Limited)
	for _, id := range []string{"a", "b"} {
		wantFault(t, run.Node(id).Error, fault.Limit, "past agent.maxWait")
	}
	if first, spare := p.agent.TakeCalls(), second.TakeCalls(); len(first) != 1 || len(spare) != 1 {
		t.Errorf("the calls were %q and %q, want one to each provider", first, spare)
	}
	if c := run.Node("c"); c.State != state.Done {
		t.Errorf("the command phase is %s", c.State)
	}
}

func TestRefusedLoginIsTriedOnce(t *testing.T) {
	p := newProject(t, "logged_out", agentPhase("a"), agentPhase("b"))
	wantFault(t, p.run(state.Failed).Node("b").Error, fault.Agent, "refused the login of an earlier call")
	wantCalls(t, p.agent, "a.logged-out")
}

func TestInterruptedRunResumesWithoutPayingTwice(t *testing.T) {
	script := `test "$PHAX_PHASE" = a || ` + overspends + "; " + writesItsFile
	p := newProject(t, script, agentPhase("a"), agentPhase("b", "a"))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	p.observe = func(_ *state.Run, signal state.Signal, _ state.Transition) {
		if _, ok := signal.Event.(state.CallProgressed); ok && signal.Node == "b" {
			interrupt()
		}
	}
	run, err := p.try(ctx)
	p.ended(run, err, state.Interrupted)
	p.resume(state.RunResumed{}, state.ReviewOpen)
	wantCalls(t, p.agent, "a.work", "b.work")
	p.wantResult(gittest.Files{"half": "half\n", "a": "a\n", "b": "b\n"})
}
