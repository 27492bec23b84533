package runner

import (
	"context"
	"errors"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// verify holds the work to its checks, and has the agent fix what fails.
func (t *task) verify(ctx context.Context) error {
	for {
		err := t.check(ctx)
		refused, ok := errors.AsType[*refusal](err)
		if err == nil {
			return t.refuseEmpty(ctx)
		}
		if !ok || ctx.Err() != nil {
			return err
		}
		if t.job.Node.Kind == state.CommandPhase || t.work.Fixes >= t.job.Phase.MaxFixAttempts {
			return t.giveUp(refused)
		}
		before, text := t.work.Tree, prompt.Fix(refused.why, refused.output)
		if t.job.Node.Kind == state.Final {
			text += prompt.FreshCheckout
		}
		if err := t.repair(ctx, state.Fix, text, refused); err != nil {
			return err
		}
		// A stronger model still gets its turn after a fix that changed nothing.
		if last := t.job.Phase.MaxFixAttempts - 1; t.work.Tree == before && t.job.Escalation != nil && t.work.Fixes <= last {
			t.work.Fixes = last
		} else if t.work.Tree == before && !refused.outsideTree {
			refused.why += ", and the fix changed nothing"
			return t.giveUp(refused)
		}
	}
}

// giveUp fails the node. A resume then has all its fix attempts again.
func (t *task) giveUp(cause *refusal) error {
	t.work.Fixes = 0
	if err := t.save(); err != nil {
		return err
	}
	return fault.New(fault.Gates, "%s", cause.why).
		AdviseLocally("the work is in %s: mend it there and resume, or correct the plan or config and run it again",
			t.slot.Path).
		Showing(t.withDenials(cause.output))
}

// check returns a refusal unless the work, exactly as it is saved, keeps the rules and passes the gates.
func (t *task) check(ctx context.Context) error {
	for edited := false; ; edited = true {
		if err := t.obeysRules(ctx); err != nil {
			return err
		}
		if err := t.lock(ctx); err != nil {
			return err
		}
		edits, err := t.runGates(ctx)
		if len(edits) == 0 {
			return err
		}
		if edited {
			return errors.Join(t.undoTools(ctx), &refusal{why: "the gates edit " + changedPaths(edits) + " every time that they run"})
		}
		// A formatter's edit is kept, and the tree that holds it must pass in its turn.
		if t.work.Tree, err = t.slot.Accept(ctx, edits); err != nil {
			return err
		}
		t.work.Edited = true
		if err := errors.Join(t.slot.Advance(t.work.Start), t.save()); err != nil {
			return err
		}
	}
}

func changedPaths(changes []git.Change) string {
	return strings.Join(fault.FirstFew(git.Paths(changes)), ", ")
}

// obeysRules refuses work that holds conflict markers, breaches a protection or, if so configured, deviates from its files.
func (t *task) obeysRules(ctx context.Context) error {
	job := t.job
	marked, _, err := t.standing(ctx)
	if err != nil {
		return err
	}
	if len(marked) > 0 {
		return &refusal{why: "conflict markers are back in " + conflictPaths(marked)}
	}
	inside, err := t.slot.SubmoduleEdits(ctx)
	if err != nil {
		return err
	}
	if len(inside) > 0 {
		return &refusal{why: "no commit here can hold the changes inside a submodule: " + strings.Join(fault.FirstFew(inside), ", "), outsideTree: true}
	}
	changes, err := t.diff(ctx)
	if err != nil {
		return err
	}
	rules := guard.Rules{
		Protect: slices.Concat(job.Config.Protect, job.Plan.Sources), Gates: slices.Concat(job.Plan.Gates, job.Phase.Gates),
		Lifted: job.Phase.Files.All(), Excused: t.work.Excused, Dir: t.slot.Path,
	}
	if !job.Node.Kind.IsPhase() {
		// Both sides were allowed their change of a conflicted path.
		for _, c := range t.work.Conflicts {
			rules.Lifted = append(rules.Lifted, c.Path)
		}
	}
	breaches, err := rules.Breaches(ctx, t.repo, changes, t.work.Worked, t.work.Tree)
	if err != nil {
		return err
	}
	if len(breaches) > 0 {
		return &refusal{why: strings.Join(fault.FirstFew(breaches), "; "), output: "Undo this; `git show HEAD:PATH` prints a file as it was. Only a phase whose files name the path may change it."}
	}
	// A replay may find part of its change in the base already.
	if job.Config.FileReconciliation != dag.Fail || t.work.Outcome == state.Replayed && len(changes) == 0 {
		return nil
	}
	var lines []string
	for _, d := range guard.Reconcile(job.Phase.Files, changes) {
		lines = append(lines, d.Path+" was "+d.What)
	}
	if len(lines) > 0 {
		return &refusal{why: strings.Join(fault.FirstFew(lines), "; ")}
	}
	return nil
}
