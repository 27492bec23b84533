package work

import (
	"context"
	"errors"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
)

// BeginTrial puts other versions of files in the worktree, and returns the tree that it then holds.
// A file with no ID is removed. The work itself stays as it is, and is what a crash comes back to.
// The caller ends the trial with EndTrial, or with a Snapshot that makes its outcome the work.
func (w *Work) BeginTrial(ctx context.Context, files []git.File) (git.ID, error) {
	if err := w.Save(); err != nil {
		return "", err
	}
	// After a crash, what follows must not be taken for a person's edits.
	if err := w.Slot.Begin(pool.Testing); err != nil {
		return "", err
	}
	for _, f := range files {
		if err := w.Slot.Worktree().Put(ctx, f.Path, f); err != nil {
			return "", err
		}
	}
	tried, err := w.Slot.Accept(ctx, nil)
	if err != nil {
		return "", err
	}
	// Nor is it work to set aside.
	return tried, errors.Join(w.Slot.Saved(tried), w.Slot.Begin(pool.Testing))
}

// EndTrial makes the worktree hold the work again, even after a Ctrl-C.
func (w *Work) EndTrial(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	_, sweepErr := w.Slot.Sweep(ctx)
	if err := errors.Join(sweepErr, w.Slot.Revert(ctx)); err != nil {
		return err
	}
	tried, err := w.Slot.Accept(ctx, nil)
	if err != nil {
		return err
	}
	// The trial's tree is nobody's work, so the reset is not to set it aside.
	if err := w.Slot.Saved(tried); err != nil {
		return err
	}
	return w.Reset(ctx, w.Start, w.Tree)
}
