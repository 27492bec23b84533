package runner

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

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
		tree, conflicts, err = t.apply(ctx, from.ID, git.Side{Commit: start.ID, Name: otherThan(name, "base")}, git.Side{Commit: to.ID, Name: name})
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
	if t.known.Unfinished != nil {
		conflicts, err = t.withoutFixDeletions(conflicts)
	} else if merged, heldErr := t.wasMerged(ctx, start, tree, conflicts); merged || heldErr != nil {
		return heldErr
	}
	if err != nil {
		return err
	}
	// Conflicts that the unfinished work had not resolved are carried with it.
	w.Tree, w.Merged, w.Conflicts = tree, tree, append(w.Conflicts, conflicts...)
	if len(conflicts) > 0 {
		w.Settled = nil
		t.forgetCall(state.Work)
	}
	return t.carryWorked(ctx, from, start)
}

// withoutFixDeletions leaves out the conflicts over files that a fix deleted, which it may
// not. The new input's version stays, so no merge call can make that deletion its own.
func (t *task) withoutFixDeletions(conflicts []git.Conflict) (kept []git.Conflict, err error) {
	w := t.work
	for _, c := range conflicts {
		var worked git.Object
		excused := slices.ContainsFunc(w.Excused, func(e record.Excuse) bool { return e.Path == c.Path && e.ID == "" })
		if c.Theirs.ID == "" && w.Worked != "" && !excused {
			if worked, err = t.repo.Read(string(w.Worked) + ":" + c.Path); err != nil {
				return nil, err
			}
		}
		if worked.ID == "" {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

// carryWorked moves the tree before any fix to the new input too, so that a new
// input does not pass off what a fix did as the phase's own work.
func (t *task) carryWorked(ctx context.Context, from, start git.Commit) error {
	w := t.work
	if w.Worked == "" {
		return nil
	}
	if t.known.Unfinished == nil {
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
	w.Worked, _, err = t.apply(ctx, from.ID, git.Side{Commit: start.ID, Name: "ours"}, git.Side{Commit: worked, Name: "theirs"})
	return err
}
