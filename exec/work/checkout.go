package work

import (
	"context"
	"errors"

	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// CheckOut fills the worktree with the node's input, and any earlier work on top. Unless
// unfinished work was made on this very input, it has begin make the checkpoint.
func (w *Work) CheckOut(ctx context.Context, begin func(context.Context, Input) error) error {
	w.inherit(ctx)
	if err := w.setAside(w.Earlier.outdated); err != nil {
		return err
	}
	goesOn := w.Earlier.Course() == GoOn
	if goesOn {
		if err := w.takeUp(ctx); err != nil {
			return err
		}
	}
	switch {
	case !goesOn || w.Input != w.Job.Input():
		if err := w.moveToInput(ctx, begin); err != nil {
			return err
		}
	case len(w.Job.Parents) == 1:
		// The same tree may have come in another commit.
		w.Start = w.Job.Parents[0].Commit
	}
	// Fixes for other checks do not count against these.
	if checks := w.Earlier.Checks.Sum(); w.Checks != checks {
		w.Checks = checks
		w.Fixes = 0
		w.ForgetCall(state.Fix)
	}
	return w.fill(ctx)
}

// fill makes the worktree hold the checkpoint.
func (w *Work) fill(ctx context.Context) error {
	start, err := w.Repo.ReadCommit(string(w.Start))
	if err != nil {
		return err
	}
	w.StartTree = start.Tree
	// A reset counts on its content being under a ref. Only a sole parent's is so already.
	if !w.IsEmpty() || len(w.Job.Parents) > 1 {
		if err := w.SaveCheckpoint(); err != nil {
			return err
		}
	}
	if err := w.Reset(ctx, w.Start, w.Tree); err != nil {
		return err
	}
	return w.Slot.ForgetSetup(w.Job.Setup())
}

// CheckOutParent fills the worktree with the job's one parent, as work that changes nothing.
func (w *Work) CheckOutParent(ctx context.Context) error {
	parent := w.Job.Parents[0]
	w.Start = parent.Commit
	w.Tree = parent.Tree
	w.StartTree = parent.Tree
	return w.Reset(ctx, parent.Commit, parent.Tree)
}

// takeUp goes on with the unfinished work, and whatever its agent or a person has done in the worktree since.
func (w *Work) takeUp(ctx context.Context) error {
	w.Checkpoint = w.Earlier.Unfinished
	stillThere, err := w.Slot.Resume(ctx, w.Job.Definition().Sum(), w.Tree)
	if err != nil {
		return err
	}
	if !stillThere {
		// A reply is worth nothing without the change that it speaks of.
		if w.Call != nil {
			w.Call.Reply = nil
		}
		return nil
	}
	before := w.Tree
	if err := w.Snapshot(ctx); err != nil {
		return err
	}
	switch {
	case w.Call == nil:
		err = errors.Join(w.Exempt(ctx, before, Person), w.noteMend(ctx, before))
	case w.Call.Step == state.Merge:
		err = w.Exempt(ctx, before, MergeCall)
	}
	if err != nil {
		return err
	}
	return w.Save()
}

func (w *Work) moveToInput(ctx context.Context, begin func(context.Context, Input) error) error {
	// A replay that nobody has added to is made anew from its record, and leaves nothing to keep.
	if w.Outcome != state.Replayed || w.Edited {
		if err := w.setAside(w.Earlier.Unfinished); err != nil {
			return err
		}
	}
	input, err := w.mergeParents(ctx)
	if err != nil {
		return err
	}
	return begin(ctx, input)
}

// setAside keeps a checkpoint that is about to be overwritten, if it holds work that no record does.
func (w *Work) setAside(old *record.Checkpoint) error {
	if old == nil {
		return nil
	}
	if latest := w.Earlier.Latest; latest != nil && old.Tree == latest.Tree {
		return nil
	}
	start, err := w.Repo.ReadCommit(string(old.Start))
	if err != nil || start.Tree == old.Tree {
		return err
	}
	ref, err := record.SetAside(w.Repo, w.Job.Run, old.ID)
	if err != nil {
		return err
	}
	w.Emit(state.WorkSaved{Ref: ref})
	return nil
}
