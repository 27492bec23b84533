package work

import (
	"context"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// The first format of records has all that a join needed as one change. It is read as one repair.

// recallUndivided applies a join's repair of the first format, whose markers still name their sides.
func (w *Work) recallUndivided(ctx context.Context, repair record.Repair, open map[string]guard.Identity) error {
	fitted, fits, err := w.fit(ctx, repair.Edits, nil)
	if err != nil || !fits {
		return err
	}
	for _, edit := range fitted {
		delete(open, string(edit.Path))
	}
	if latest := w.Earlier.Latest; w.Earlier.Usable && isUndivided(latest) {
		w.Settled = append(w.Settled, latest.Settled...)
	}
	return w.put(ctx, fitted)
}

// isUndivided reports whether rec is a join's of the first format, or a copy of one, and has a repair.
func isUndivided(rec *record.Record) bool {
	return !rec.Kind.IsPhase() && rec.Origin == "" && rec.Source.Start != rec.Source.Commit
}

// undivided returns the repair that such a record has as its change.
func undivided(ctx context.Context, repo *git.Repo, rec *record.Record) (record.Repair, error) {
	edits, err := repo.Edits(ctx, rec.Source.Start, rec.Source.Commit)
	repair := record.Repair{Kind: record.Undivided, Input: rec.Input, Time: rec.Time, Edits: []record.Edit{}}
	for _, e := range edits {
		repair.Edits = append(repair.Edits, record.Edit{Path: record.Path(e.Path), Before: e.Before, After: e.After})
	}
	return repair, err
}
