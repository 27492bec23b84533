package engine_test

import (
	"testing"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
)

func TestResolvedConflictIsReplayed(t *testing.T) {
	p := newProject(t, `test "$PHAX_STEP" = merge; echo both >base`,
		commandPhase("a", "echo a >base"), commandPhase("b", "echo b >base"), commandPhase("c", "cp base c", "a", "b"))
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "c.merge")
	p.Commit(gittest.Files{"later": "later\n"})
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent)
	p.wantResult(gittest.Files{"base": "both\n", "c": "both\n"})
}

func TestStandingConflictIsMendedByAPerson(t *testing.T) {
	p := newProject(t, "", commandPhase("a", "echo a >base"), commandPhase("b", "echo b >base"))
	result := p.run(state.Failed).Node(state.ResultID)
	wantFault(t, result.Error, fault.Gates, "a conflict stands in base")
	wantCalls(t, p.agent, "result.merge")

	gittest.Write(t, result.Worktree, gittest.Files{"base": "mended\n"})
	p.resume(state.RunResumed{}, state.ReviewOpen)
	wantCalls(t, p.agent)
	p.wantResult(gittest.Files{"base": "mended\n"})
}

func TestResultIsGatedWithoutWhatPhasesLeft(t *testing.T) {
	p := newProject(t, "echo fixed >fixed", commandPhase("a", "touch a ignored"))
	p.Commit(gittest.Files{".gitignore": "ignored\n"})
	p.plan().Gates = gates("test -e ignored || test -e fixed")
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "result.fix")
	p.wantResult(gittest.Files{"a": "", "fixed": "fixed\n"})
}

func TestFailedCommandStartsAgainFromItsInput(t *testing.T) {
	p := newProject(t, "", commandPhase("a", "echo once >>a; test -e mend"), commandPhase("b", "touch b", "a"))
	run := p.run(state.Failed)
	wantFault(t, run.Node("a").Error, fault.Agent, "failed with exit code 1")
	if b := run.Node("b"); b.State != state.Blocked {
		t.Errorf("its dependent is %s", b.State)
	}
	gittest.Write(t, run.Node("a").Worktree, gittest.Files{"mend": "mend\n"})
	p.resume(state.RunResumed{}, state.ReviewOpen)
	p.wantResult(gittest.Files{"a": "once\n", "b": "", "mend": "mend\n"})
	wantCalls(t, p.agent)
}

func TestOnlyRunsAPhaseAndItsNeeds(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"), agentPhase("b", "a"), agentPhase("c"))
	p.request.Spec.Only = "b"
	p.run(state.Completed)
	wantCalls(t, p.agent, "a.work", "b.work")
	if made := p.Git("branch", "--list", branch); made != "" {
		t.Errorf("part of a plan has the branch %s", made)
	}
	p.request.Spec.Only = ""
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "c.work")
}
