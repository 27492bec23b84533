package produce

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// reuseResolutions resolves each marked conflict that a join's last record met in just
// the same form, so that a change to a third parent does not pay for it again.
func reuseResolutions(ctx context.Context, w *work.Work) error {
	if w.Outcome != state.Ran || w.Edited || w.Force != "" {
		return nil
	}
	standing, err := w.Standing(ctx)
	if err != nil || len(standing.Marked) == 0 {
		return err
	}
	last, err := lastRecordOfNode(ctx, w)
	// A resolution that reached into other files would come back in part.
	if last == nil || !allConflicted(last.Changes, standing.Marked) {
		return err
	}
	resolved, err := w.Repo.Files(ctx, last.Commit)
	if err != nil {
		return err
	}
	for _, file := range resolved {
		if !guard.Involves(standing.Marked, file.Path) {
			continue
		}
		if err := putIfSameConflict(ctx, w, last, file); err != nil {
			return err
		}
	}
	if err := w.Snapshot(ctx); err != nil {
		return err
	}
	return w.Save()
}

// lastRecordOfNode returns the newest record of the node under any definition, or nil.
func lastRecordOfNode(ctx context.Context, w *work.Work) (*record.Record, error) {
	refs, err := w.Repo.Refs(ctx, record.Local+w.Job.Plan.Name+"/"+w.Job.Node.ID+"/")
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	return record.Load(w.Repo, refs[0].Name)
}

func putIfSameConflict(ctx context.Context, w *work.Work, last *record.Record, resolved git.File) error {
	then, thenErr := w.Repo.Read(string(last.Start) + ":" + resolved.Path)
	now, nowErr := w.Repo.Read(string(w.Tree) + ":" + resolved.Path)
	if err := errors.Join(thenErr, nowErr); err != nil || then.ID != now.ID {
		return err
	}
	return w.Slot.Put(ctx, resolved.Path, resolved)
}

func allConflicted(changes []git.Change, conflicts []git.Conflict) bool {
	return !slices.ContainsFunc(changes, func(c git.Change) bool { return !guard.Involves(conflicts, c.Path) })
}
