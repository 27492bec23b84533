package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
)

func TestBranchFollowsTheResult(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"), commandPhase("b", "cp a b", "a"))
	first := p.run(state.ReviewOpen)
	p.wantResult(gittest.Files{"a": "a\n", "b": "a\n"})
	if again := p.run(state.ReviewOpen); again.Commit != first.Commit || again.Worktree != first.Worktree {
		t.Errorf("a cached run went from %s to %s, in %s", first.Commit, again.Commit, again.Worktree)
	}

	base := p.Commit(gittest.Files{"later": "later\n"})
	moved := p.run(state.ReviewOpen)
	p.wantResult(gittest.Files{"a": "a\n", "b": "a\n"})
	wantCalls(t, p.agent, "a.work")
	if got := p.Git("rev-parse", branch, branch+"~2"); got != moved.Commit+"\n"+string(base.ID) {
		t.Errorf("the branch and its start are\n%s\nwant %s on %s", got, moved.Commit, base.ID)
	}
	for dir, want := range map[string]string{moved.Worktree: branch, p.Root: "main"} {
		if got := gittest.Git(t, dir, "status", "--porcelain", "--branch"); got != "## "+want {
			t.Errorf("the status of %s is %q, want a clean %s", dir, got, want)
		}
	}
}

func TestBranchIsRefusedBeforeAnyCall(t *testing.T) {
	for _, c := range []struct {
		name     string
		obstruct func(*project)
		message  string
	}{
		{"parent", func(p *project) { p.Git("branch", "phax") }, "while the branch phax exists"},
		{"child", func(p *project) { p.Git("branch", branch+"/old") }, "while the branch phax/plan/old exists"},
		{"foreign", func(p *project) { p.Git("branch", branch) }, "is not one that phax made"},
		{"checked out", func(p *project) { p.Git("switch", "-qc", branch) }, "is checked out in"},
		{"bisected", func(p *project) {
			p.Git("switch", "-qc", branch)
			p.Git("bisect", "start")
			p.Git("switch", "-q", "--detach")
		}, "is being rebased or bisected"},
		{"dirty", func(p *project) {
			gittest.Write(p.t, p.Root, gittest.Files{"base": "edited\n"})
		}, "the checkout has uncommitted changes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, writesItsFile, agentPhase("a"))
			c.obstruct(p)
			p.wantRefusal(fault.UnsafeGit, c.message)
			wantCalls(t, p.agent)
			p.withEngine(func(e *engine.Engine) {
				if e.Store.Has("plan") {
					t.Error("the refused run is stored")
				}
			})
		})
	}
}

func TestReviewersWorkIsRefusedOrSaved(t *testing.T) {
	for name, committed := range map[string]bool{"edit": false, "commit": true} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, writesItsFile, agentPhase("a"))
			review := p.run(state.ReviewOpen).Worktree
			gittest.Write(t, review, gittest.Files{"a": "reviewed\n"})
			if committed {
				gittest.Git(t, review, "commit", "-qam", "Review")
			}
			p.Commit(gittest.Files{"later": "later\n"})
			p.wantRefusal(fault.UnsafeGit, "--drop-review saves")

			p.request.Spec.DropReview = true
			p.run(state.ReviewOpen)
			p.wantResult(gittest.Files{"a": "a\n"})
			p.wantSaved("a", "reviewed\n")
		})
	}
}

func TestBranchTakenDuringTheRunIsLeftAlone(t *testing.T) {
	p := newProject(t, writesItsFile+"; git branch "+branch+" main", agentPhase("a"))
	run := p.run(state.Failed)
	wantFault(t, run.Error, fault.UnsafeGit, "is not one that phax made")
	p.wantResult(nil)

	p.Git("branch", "-D", branch)
	p.resume(state.RunResumed{}, state.ReviewOpen)
	p.wantResult(gittest.Files{"a": "a\n"})
	wantCalls(t, p.agent, "a.work")
}

func TestFailedRunLeavesTheBranch(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"))
	good := p.run(state.ReviewOpen).Commit
	p.plan().Phases = append(p.plan().Phases, commandPhase("b", "false"))
	p.run(state.Failed)
	if tip := p.Git("rev-parse", branch); tip != good {
		t.Errorf("the branch is at %s, want %s", tip, good)
	}
}

func TestResumeOfAFinishedRunChecksItsBranch(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"))
	review := p.run(state.ReviewOpen).Worktree
	p.resume(state.RunResumed{}, state.ReviewOpen)
	gittest.Git(t, review, "commit", "-q", "--allow-empty", "-m", "Review")
	_, err := p.tryResume(state.RunResumed{})
	wantFault(t, err, fault.UnsafeGit, "no longer at the commit that passed its gates")
}

func TestArchiveKeepsTheBranchAndUnsavedWork(t *testing.T) {
	p := newProject(t, writesItsFile, agentPhase("a"))
	review := p.run(state.ReviewOpen).Worktree
	gittest.Write(t, review, gittest.Files{"note": "unsaved\n"})
	p.withEngine(func(e *engine.Engine) {
		_, err := e.Archive(t.Context(), "plan", false)
		wantFault(t, err, fault.Unsaved, "has uncommitted work")
	})
	p.withEngine(func(e *engine.Engine) {
		_, err := e.Archive(t.Context(), "plan", true)
		gittest.Check(t, err)
	})
	p.wantSaved("note", "unsaved\n")
	p.wantResult(gittest.Files{"a": "a\n"})
	if _, err := os.Stat(filepath.Join(review, "a")); err == nil {
		t.Errorf("%s is still there", review)
	}
	if list := p.Git("worktree", "list"); strings.Contains(list, "\n") {
		t.Errorf("git still lists worktrees:\n%s", list)
	}
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "a.work")
}
