package runner

import (
	"context"
	"slices"

	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/record"
	"phax.dev/phax/exec/state"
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
		t.forgetCall(state.Work)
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
	w.Worked, _, err = t.slot.Worktree().Carry(ctx, from.ID, git.Side{Commit: start.ID, Name: "ours"}, git.Side{Commit: worked, Name: "theirs"})
	return err
}

// inputHoldsWork reports whether a phase's recorded work has been merged into start.
// A replay would then fight the later changes, of other phases or of people, that came with it.
func (t *task) inputHoldsWork(ctx context.Context, start git.Commit) (bool, error) {
	latest := t.known.Latest
	if t.job.Node.Kind != state.AgentPhase {
		return false, nil
	}
	change, err := t.repo.Diff(ctx, latest.Source.Start, latest.Source.Commit)
	if err != nil {
		return false, err
	}
	// Work of which nothing is left, because it was reverted or never merged, is replayed.
	if absent, err := t.agree(ctx, change, latest.Source.Start, start.ID); err != nil || absent {
		return false, err
	}
	commits := []git.ID{latest.Source.Commit}
	for rec, err := range latest.Replays(t.repo) {
		if err != nil {
			return false, err
		}
		commits = append(commits, rec.Commit)
	}
	if merged, err := t.repo.Reachable(ctx, start.ID, commits); err != nil || len(merged) > 0 {
		return err == nil, err
	}
	// A squash leaves no ancestry, but it leaves the phase's files as the run's branch had them.
	tip, err := t.repo.ReadCommit(record.Tips + t.job.Run)
	if err != nil || tip.ID == "" {
		return false, err
	}
	if inTip, err := t.repo.Reachable(ctx, tip.ID, commits); err != nil || len(inTip) == 0 {
		return false, err
	}
	return t.agree(ctx, change, tip.ID, start.ID)
}

// agree reports whether two commits are the same in all the paths of change.
func (t *task) agree(ctx context.Context, change []git.Change, a, b git.ID) (bool, error) {
	differences, err := t.repo.Diff(ctx, a, b)
	differs := map[string]bool{}
	for _, d := range differences {
		differs[d.Path] = true
	}
	return !slices.ContainsFunc(change, func(c git.Change) bool { return differs[c.Path] }), err
}
