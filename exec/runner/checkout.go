package runner

import (
	"context"
	"crypto/rand"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// checkout fills the worktree with the node's input, and any earlier work on top.
func (t *task) checkout(ctx context.Context) error {
	if err := t.pickUp(ctx); err != nil {
		return err
	}
	if t.work != nil && t.work.Input == t.job.Input() {
		if len(t.job.Parents) == 1 {
			t.work.Start = t.job.Parents[0].Commit
		}
	} else if err := t.restart(ctx); err != nil {
		return err
	}
	start, err := t.repo.ReadCommit(string(t.work.Start))
	if err != nil {
		return err
	}
	t.startTree = start.Tree
	if checks := t.job.Checks().Sum(); t.work.Checks != checks {
		t.work.Checks, t.work.Fixes = checks, 0
		t.forgetCall(state.Fix)
	}
	// Work that differs from its input is saved before the reset, which takes it for safe.
	if t.work.Tree != t.startTree || len(t.job.Parents) > 1 {
		if err := t.work.Save(t.repo, t.job.CheckpointRef()); err != nil {
			return err
		}
	}
	if err := t.reset(ctx, t.work.Start, t.work.Tree); err != nil {
		return err
	}
	return t.slot.ForgetSetup(digestOf(t.job.Config.Commands.Setup))
}

func (t *task) reset(ctx context.Context, head, tree git.ID) error {
	saved, err := t.slot.Reset(ctx, pool.Content{Work: t.job.Definition().Sum(), Head: head, Tree: tree, Copy: t.copies, Named: t.job.Phase.Files.All()})
	for _, ref := range saved {
		t.emit(state.WorkSaved{Ref: ref})
	}
	return err
}

// pickUp takes up unfinished work, with whatever its agent or a person has done in the worktree since it was saved.
func (t *task) pickUp(ctx context.Context) error {
	if err := t.setAside(t.known.spent); err != nil {
		return err
	}
	if t.work = t.known.Unfinished; t.work == nil {
		return nil
	}
	resumed, err := t.slot.Resume(ctx, t.job.Definition().Sum(), t.work.Tree)
	if err != nil {
		return err
	}
	if !resumed {
		// A reply is worth nothing without the change that it speaks of.
		if t.work.Call != nil {
			t.work.Call.Reply = nil
		}
		return nil
	}
	before := t.work.Tree
	if err := t.snapshot(ctx); err != nil {
		return err
	}
	if c := t.work.Call; c == nil || c.Step == state.Merge {
		if err := t.excuse(ctx, before, c == nil); err != nil {
			return err
		}
	}
	return t.save()
}

// setAside keeps work whose checkpoint is about to be overwritten.
func (t *task) setAside(work *record.Checkpoint) error {
	if work == nil || t.known.Latest != nil && work.Tree == t.known.Latest.Tree {
		return nil
	}
	if start, err := t.repo.ReadCommit(string(work.Start)); err != nil || start.Tree == work.Tree {
		return err
	}
	ref, err := record.SetAside(t.repo, t.job.Run, work.ID)
	if err == nil {
		t.emit(state.WorkSaved{Ref: ref})
	}
	return err
}

// forgetCall drops an interrupted call of the given step, whose prompt no longer holds.
func (t *task) forgetCall(step state.Step) {
	if c := t.work.Call; c != nil && c.Step == step && c.Question == "" {
		t.work.Call = nil
	}
}

// restart begins on an input that no saved work was made on. It carries over the
// unfinished work if there is any, else the recorded work.
func (t *task) restart(ctx context.Context) error {
	old, kind := t.work, t.job.Node.Kind
	// A replay that nobody has added to is better made anew from its record.
	if old != nil && old.Outcome == state.Replayed && !old.Edited && t.known.Usable {
		old, t.known.Unfinished = nil, nil
	}
	if err := t.setAside(old); err != nil {
		return err
	}
	start, conflicts, err := t.join(ctx)
	if err != nil {
		return err
	}
	var source record.Span
	switch latest := t.known.Latest; {
	case kind != state.CommandPhase && old != nil:
		source = record.Span{Start: old.Start, Commit: old.ID}
		t.forgetCall(state.Fix)
		t.forgetCall(state.Merge)
		marked, unmarked, err := t.standing(ctx)
		if err != nil {
			return err
		}
		old.Conflicts = slices.Concat(marked, unmarked)
	case kind != state.CommandPhase && t.known.Usable:
		source = latest.Source
		t.work = &record.Checkpoint{Outcome: state.Replayed, WorkID: latest.WorkID, Force: latest.Force, Work: latest.Work, Asked: true, Worked: start.Tree}
		// The session that did the work may be on another machine, and is costly to read again.
		t.work.Session = providers.Session{}
		if held, err := t.inputHoldsWork(ctx, start); err != nil {
			return err
		} else if held {
			source = record.Span{}
		}
	default:
		t.work = &record.Checkpoint{Outcome: state.Ran, WorkID: t.job.Definition().Sum(), Force: t.job.Node.Force}
		if kind == state.AgentPhase {
			t.work.WorkID = record.Digest(rand.Text())
		}
	}
	w := t.work
	w.After, w.Input, w.Fixes, w.Locked = t.known.latestID(), t.job.Input(), 0, ""
	w.Start, w.Tree, w.Merged = start.ID, start.Tree, start.Tree
	if !kind.IsPhase() {
		w.Conflicts, w.Worked = conflicts, start.Tree
	}
	if source.Commit == source.Start {
		return nil
	}
	return t.carry(ctx, source, start)
}
