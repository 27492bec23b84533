package work

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// mostFixesTried bounds the stored fixes that one refusal is worth, since each costs a run of the gates.
const mostFixesTried = 3

// trial is the stored fixes that are being tried against one refusal.
type trial struct {
	refusal string
	// left are those still to try, and tried counts the others that fitted.
	left  record.Repairs
	tried int
	// undo takes the last one back.
	undo []record.Edit
}

// RecallFix applies a fix that has answered such a refusal before, and reports whether there was one.
// If the refusal comes again, that fix is taken back, and the next is tried.
func (w *Work) RecallFix(ctx context.Context, refusal *Refusal) (bool, error) {
	if !w.keepsRepairs() {
		return false, nil
	}
	key := record.Digest(refusal.Why)
	if w.Refused.Tree == "" {
		w.Refused = record.Refused{Tree: w.Tree, Refusal: key}
	}
	if w.trial.refusal != key {
		fixes, err := w.storedFixes(ctx, key)
		if err != nil {
			return false, err
		}
		w.trial = trial{refusal: key, left: fixes}
	}
	if err := w.takeBackFix(ctx); err != nil {
		return false, err
	}
	for len(w.trial.left) > 0 && w.trial.tried < mostFixesTried {
		next := w.trial.left[0]
		w.trial.left = w.trial.left[1:]
		if applied, err := w.tryFix(ctx, next); err != nil || applied {
			return applied, err
		}
	}
	return false, nil
}

// storedFixes returns those worth trying for a refusal, the likeliest first. A refusal gets them once.
func (w *Work) storedFixes(ctx context.Context, refusal string) (record.Repairs, error) {
	all, err := w.AllRepairs()
	if err != nil || slices.Contains(w.refusalsTried, refusal) {
		return nil, err
	}
	w.refusalsTried = append(w.refusalsTried, refusal)
	fixes := all.Of(record.Fix)
	inHistory, err := w.madeOnThisHistory(ctx, fixes)
	// A gate that has been edited refuses in other words, and may still be mended by the same fix.
	fixes = slices.DeleteFunc(fixes, func(fix record.Repair) bool {
		return fix.Refusal != refusal && fix.Input != w.Input && !inHistory[fix.Base]
	})
	distance := func(fix record.Repair) int {
		switch {
		case fix.Refusal != refusal:
			return 3
		case fix.Input == w.Input:
			return 0
		case inHistory[fix.Base]:
			return 1
		}
		return 2
	}
	// The first format does not say what a join's repair answered, so that is worth trying for any refusal.
	fixes = slices.Concat(all.Of(record.Undivided), fixes)
	slices.Reverse(fixes)
	slices.SortStableFunc(fixes, func(a, b record.Repair) int { return distance(a) - distance(b) })
	return fixes, err
}

// madeOnThisHistory returns those of the repairs' bases that the job's base is, or descends from.
func (w *Work) madeOnThisHistory(ctx context.Context, repairs record.Repairs) (map[git.ID]bool, error) {
	var bases []git.ID
	for _, r := range repairs {
		// A repair that came by sync may have been made on a commit that this clone lacks.
		base, err := w.Repo.Read(string(r.Base))
		if err != nil {
			return nil, err
		}
		if base.ID != "" {
			bases = append(bases, base.ID)
		}
	}
	if len(bases) == 0 {
		return nil, nil
	}
	reached, err := w.Repo.Reachable(ctx, w.Job.Base, bases)
	found := map[git.ID]bool{}
	for _, base := range reached {
		found[base] = true
	}
	return found, err
}

func (w *Work) tryFix(ctx context.Context, fix record.Repair) (applied bool, err error) {
	edits, fits, err := w.fit(ctx, fix.Edits, nil)
	if err != nil || !fits || len(edits) == 0 {
		return false, err
	}
	w.Notef("trying the fix that answered this before")
	w.trial.tried++
	for _, e := range edits {
		w.trial.undo = append(w.trial.undo, record.Edit{Path: e.Path, Before: e.After, After: e.Before})
	}
	isAlone := w.Tree == w.Refused.Tree
	if err := w.put(ctx, edits); err != nil {
		return false, err
	}
	if isAlone {
		w.recalled = w.Tree
	}
	return true, w.Save()
}

func (w *Work) takeBackFix(ctx context.Context) error {
	undo := w.trial.undo
	w.trial.undo = nil
	if len(undo) == 0 {
		return nil
	}
	if err := w.put(ctx, undo); err != nil {
		return err
	}
	return w.Save()
}

// NoteFix keeps all that has been done to the work since it was first refused, for when that refusal comes again.
func (w *Work) NoteFix(ctx context.Context) error {
	if w.Refused.Tree == "" || w.Tree == w.recalled {
		return nil
	}
	fix, err := w.newRepair(ctx, record.Fix, w.Refused.Tree)
	if err != nil || len(fix.Edits) == 0 {
		return err
	}
	fix.Refusal = w.Refused.Refusal
	w.Repairs = append(w.Repairs, fix)
	return nil
}
