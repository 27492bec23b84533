package work

import (
	"context"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Carried is an earlier change, applied to a new input.
type Carried struct {
	Merged
	// From is the commit that the change was made on.
	From git.Commit
}

// Carry applies an earlier change to input, and leaves it to the caller to take the
// outcome as the work. It returns nil for a change that is empty.
func (w *Work) Carry(ctx context.Context, change record.Span, input Input) (*Carried, error) {
	if change.Commit == change.Start {
		return nil, nil
	}
	from, err := w.Repo.ReadCommit(string(change.Start))
	if err != nil {
		return nil, err
	}
	to, err := w.Repo.ReadCommit(string(change.Commit))
	if err != nil || from.Tree == to.Tree {
		return nil, err
	}
	if from.Tree == input.Tree {
		return &Carried{Merged: Merged{Tree: to.Tree}, From: from}, nil
	}
	// A merge follows the attributes of the worktree that it is made in.
	if err := w.Reset(ctx, input.Commit, input.Tree); err != nil {
		return nil, err
	}
	name := w.Job.Node.For
	ours := git.Side{Commit: input.Commit, Name: otherThan(name, "base")}
	merged, err := w.apply(ctx, from.ID, ours, git.Side{Commit: to.ID, Name: name})
	return &Carried{Merged: merged, From: from}, err
}

// CarryBeforeFixes moves the tree before any fix from the commit from to input, so that
// a new input does not pass off what a fix did as the phase's own work.
func (w *Work) CarryBeforeFixes(ctx context.Context, from git.Commit, input Input) error {
	if w.BeforeFixes == "" || from.Tree == input.Tree {
		return nil
	}
	beforeFixes, err := w.Repo.WriteCommit(git.Commit{Tree: w.BeforeFixes})
	if err != nil {
		return err
	}
	ours := git.Side{Commit: input.Commit, Name: "ours"}
	merged, err := w.apply(ctx, from.ID, ours, git.Side{Commit: beforeFixes, Name: "theirs"})
	w.BeforeFixes = merged.Tree
	return err
}
