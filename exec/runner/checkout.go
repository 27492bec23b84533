package runner

import (
	"context"
	"crypto/rand"

	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/pool"
	"phax.dev/phax/exec/record"
	"phax.dev/phax/exec/state"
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
	return t.reset(ctx, t.work.Start, t.work.Tree)
}

func (t *task) reset(ctx context.Context, head, tree git.ID) error {
	saved, err := t.slot.Reset(ctx, pool.Content{Work: t.job.Definition().Sum(), Head: head, Tree: tree, Copy: t.copies})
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
	if err := t.snapshot(ctx); err != nil {
		return err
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
		old.Conflicts = append(marked, unmarked...)
	case kind != state.CommandPhase && t.known.Usable:
		source = latest.Source
		t.work = &record.Checkpoint{Outcome: state.Replayed, WorkID: latest.WorkID, Force: latest.Force, Work: latest.Work, Asked: true, Worked: start.Tree}
		// The session that did the work may be on another machine, and is costly to read again.
		t.work.Session = providers.Session{}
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

// carry applies an earlier change to start.
func (t *task) carry(ctx context.Context, source record.Span, start git.Commit) error {
	from, err := t.repo.ReadCommit(string(source.Start))
	if err != nil {
		return err
	}
	to, err := t.repo.ReadCommit(string(source.Commit))
	if err != nil || from.Tree == to.Tree {
		return err
	}
	w, tree := t.work, to.Tree
	var conflicts []git.Conflict
	if from.Tree != start.Tree {
		if err := t.reset(ctx, start.ID, start.Tree); err != nil {
			return err
		}
		name := t.job.Node.For
		tree, conflicts, err = t.slot.Worktree().Carry(ctx, from.ID, git.Side{Commit: start.ID, Name: otherThan(name, "base")}, git.Side{Commit: to.ID, Name: name})
		if err != nil {
			return err
		}
	}
	if !t.job.Node.Kind.IsPhase() {
		// Markers within markers would help nobody: a repair that no longer fits is made anew.
		if len(conflicts) == 0 {
			w.Tree = tree
		} else {
			w.Settled = nil
		}
		return nil
	}
	// Conflicts that the unfinished work had not resolved are carried with it.
	w.Tree, w.Merged, w.Conflicts = tree, tree, append(w.Conflicts, conflicts...)
	if len(conflicts) > 0 {
		w.Settled = nil
	}
	return t.carryWorked(ctx, from, start)
}

// carryWorked moves the tree before any fix to the new input too, so that a new
// input does not pass off what a fix did as the phase's own work.
func (t *task) carryWorked(ctx context.Context, from, start git.Commit) error {
	w := t.work
	if w.Worked == "" {
		return nil
	}
	if t.known.Unfinished == nil || w.Outcome == state.Replayed {
		w.Worked = w.Tree
		return nil
	}
	if from.Tree == start.Tree {
		return nil
	}
	worked, err := t.repo.WriteCommit(git.Commit{Tree: w.Worked})
	if err != nil {
		return err
	}
	w.Worked, _, err = t.slot.Worktree().Carry(ctx, from.ID, git.Side{Commit: start.ID, Name: "ours"}, git.Side{Commit: worked, Name: "theirs"})
	return err
}

// join returns the commit to start from: the one parent, or the parents as git merges them.
func (t *task) join(ctx context.Context) (git.Commit, []git.Conflict, error) {
	parents, err := t.independent(ctx, t.job.Parents)
	if err != nil {
		return git.Commit{}, nil, err
	}
	first := parents[0]
	merged := git.Commit{ID: first.Commit, Tree: first.Tree}
	if len(parents) == 1 {
		return merged, nil, nil
	}
	// A merge follows the attributes of the worktree that it is made in.
	if err := t.reset(ctx, first.Commit, first.Tree); err != nil {
		return merged, nil, err
	}
	var all []git.Conflict
	for i, next := range parents[1:] {
		ours := git.Side{Commit: merged.ID, Name: first.ID}
		if i > 0 {
			ours.Name = otherThan(next.ID, "earlier")
		}
		tree, conflicts, err := t.slot.Worktree().Merge(ctx, ours, git.Side{Commit: next.Commit, Name: next.ID})
		if err != nil {
			return merged, nil, err
		}
		all = append(all, conflicts...)
		merged = git.Commit{Tree: tree, Parents: []git.ID{merged.ID, next.Commit}, Message: "phax: merge " + next.ID}
		if merged.ID, err = t.repo.WriteCommit(merged); err != nil {
			return merged, nil, err
		}
	}
	return merged, all, nil
}

// otherThan returns name, changed if a phase has taken it.
func otherThan(taken, name string) string {
	if name == taken {
		return name + "-side"
	}
	return name
}
