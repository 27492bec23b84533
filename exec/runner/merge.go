package runner

import (
	"context"

	"phax.dev/phax/exec/repo/git"
)

// merge merges two commits by the rules of the worktree.
func (t *task) merge(ctx context.Context, ours, theirs git.Side) (tree git.ID, conflicts []git.Conflict, err error) {
	err = t.merging(ctx, func(w git.Worktree) (err error) {
		tree, conflicts, err = w.Merge(ctx, ours, theirs)
		return err
	})
	return tree, conflicts, err
}

// apply applies the change from the commit base to theirs onto ours, by the rules of the worktree.
func (t *task) apply(ctx context.Context, base git.ID, ours, theirs git.Side) (tree git.ID, conflicts []git.Conflict, err error) {
	err = t.merging(ctx, func(w git.Worktree) (err error) {
		tree, conflicts, err = w.Carry(ctx, base, ours, theirs)
		return err
	})
	return tree, conflicts, err
}
