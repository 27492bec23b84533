// Package work is a node's change while it is being made: a worktree, and the checkpoint
// that saves it in git after each step, so that the same job, anywhere, goes on from there.
package work

import (
	"context"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/landing"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Work is a job under way. Its Checkpoint says what it has come to, and its Site where.
type Work struct {
	*Site
	*record.Checkpoint
	// Earlier is what git held for the job when this try began.
	Earlier Earlier
	// StartTree is the tree of the checkpoint's Start.
	StartTree git.ID

	stage Stage
	// inherited returns the repairs of the node's records.
	inherited func() (record.Repairs, error)
	// recalled is the last tree that stored repairs alone have given.
	recalled git.ID
	// trial is that of the last refusal, and refusalsTried are all that have had one.
	trial         trial
	refusalsTried []string
	history       *landing.History
	// changes is the difference from StartTree to changesTo.
	changes   []git.Change
	changesTo git.ID
}

// NewWork returns a job's work, with no worktree yet and nothing in its checkpoint. The caller must Close it.
func (m *Machine) NewWork(job *Job, earlier Earlier, emit func(state.Event)) *Work {
	return &Work{Site: m.newSite(job, emit), Checkpoint: new(record.Checkpoint), Earlier: earlier}
}

// Close waits for what the work has started, and closes its log.
func (w *Work) Close() {
	if w.inherited != nil {
		_, _ = w.inherited()
	}
	w.Site.Close()
}

// Snapshot takes the worktree's content as the work.
func (w *Work) Snapshot(ctx context.Context) error {
	taken, err := w.Slot.Take(ctx, pool.Rules{Start: w.Start, Named: w.Job.Phase.Files.All()})
	if err != nil {
		return err
	}
	if taken.Tree != w.Tree {
		w.Tree = taken.Tree
		w.Edited = true
	}
	// An ignored file is reported only by the snapshot after it was written, so a later call's are added.
	for _, path := range fault.FirstFew(taken.LeftOut) {
		if !slices.Contains(w.LeftOut, path) {
			w.LeftOut = append(w.LeftOut, path)
		}
	}
	return w.Slot.Advance(w.Start)
}

// Save puts the checkpoint under its ref, and notes that the worktree holds nothing more.
func (w *Work) Save() error {
	if err := w.SaveCheckpoint(); err != nil {
		return err
	}
	return w.Slot.Saved(w.Tree)
}

// SaveCheckpoint is Save for when the worktree may hold other content than the checkpoint.
func (w *Work) SaveCheckpoint() error { return w.Checkpoint.Save(w.Repo, w.Job.CheckpointRef()) }

// IsEmpty reports whether the work changes nothing.
func (w *Work) IsEmpty() bool { return w.Tree == w.StartTree }

// Changes returns what the work changes.
func (w *Work) Changes(ctx context.Context) ([]git.Change, error) {
	if w.changesTo == w.Tree {
		return w.changes, nil
	}
	changes, err := w.Repo.Diff(ctx, w.StartTree, w.Tree)
	if err != nil {
		return nil, err
	}
	w.changes = changes
	w.changesTo = w.Tree
	return changes, nil
}

// Touches reports whether the work differs from the tree since in a path that one of globs covers.
func (w *Work) Touches(ctx context.Context, since git.ID, globs []string) (bool, error) {
	changes, err := w.Repo.Diff(ctx, since, w.Tree)
	return slices.ContainsFunc(changes, func(c git.Change) bool { return dag.MatchAny(globs, c.Path) }), err
}

// Standing returns the conflicts that the work has not resolved.
func (w *Work) Standing(ctx context.Context) (guard.Standing, error) {
	return guard.FindStanding(ctx, w.Repo, w.Checkpoint)
}

// Author is who made an edit that no fix made.
type Author int

// The authors.
const (
	MergeCall Author = iota
	Person
)

// Exempt notes who made the changes since the tree before, so that the rules for fixes spare them.
func (w *Work) Exempt(ctx context.Context, before git.ID, by Author) error {
	changes, err := w.Repo.Diff(ctx, before, w.Tree)
	for _, c := range changes {
		w.Exemptions = append(w.Exemptions, record.Exemption{Path: c.Path, ID: c.New, ByPerson: by == Person})
	}
	return err
}

// ForgetCall drops an interrupted call of one of the given steps, whose prompt no longer holds.
func (w *Work) ForgetCall(steps ...state.Step) {
	if w.Call != nil && w.Call.Question == "" && slices.Contains(steps, w.Call.Step) {
		w.Call = nil
	}
}

// UndoCommands takes back all that commands have done to the worktree since the work was saved.
func (w *Work) UndoCommands(ctx context.Context) error {
	edits, err := w.Slot.Sweep(ctx)
	if err != nil {
		return err
	}
	if len(edits) > 0 {
		if err := w.Slot.Revert(ctx); err != nil {
			return err
		}
	}
	return w.Slot.Saved(w.Tree)
}

// AsCommit calls run while git shows the work as CI would see it: committed, with a clean status.
func (w *Work) AsCommit(run func() error) error {
	if w.IsEmpty() {
		return w.showing(w.Start, w.Start, run)
	}
	commit, err := w.Repo.WriteAsUser(w.Job.commitOn(w.Job.Parents, w.Tree))
	if err != nil {
		return err
	}
	return w.showing(commit, w.Start, run)
}
