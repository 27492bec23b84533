package work

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/landing"
	"phax.dev/phax/exec/repo/record"
)

// noteMend keeps what a person has done to the tree before, so that it is part of the work from now on.
func (w *Work) noteMend(ctx context.Context, before git.ID) error {
	if !w.keepsRepairs() {
		return nil
	}
	mend, err := w.newRepair(ctx, record.Mend, before)
	if err != nil {
		return err
	}
	// What settles a conflict is kept for when that conflict comes again.
	if !w.Resolved {
		mend.Edits = slices.DeleteFunc(mend.Edits, func(e record.Edit) bool {
			return guard.Involves(w.Conflicts, string(e.Path))
		})
	}
	if len(mend.Edits) == 0 {
		return nil
	}
	mend.Anywhere = !w.Earlier.Usable
	mend.Early = w.BeforeFixes == ""
	w.Repairs = append(w.Repairs, mend)
	w.Mends = append(w.Mends, mend.Key())
	return nil
}

// RestoreMends applies the mends that belong to the work on this base, as far as they fit.
// Until the change is made, those are only the ones that came before it.
func (w *Work) RestoreMends(ctx context.Context) error {
	due, err := w.dueMends(ctx)
	if err != nil {
		return err
	}
	for _, mend := range due {
		if w.BeforeFixes == "" && !mend.Early {
			continue
		}
		edits, fits, err := w.fit(ctx, mend.Edits, nil)
		if err != nil {
			return err
		}
		if !fits {
			continue
		}
		if err := w.put(ctx, edits); err != nil {
			return err
		}
		w.Mends = append(w.Mends, mend.Key())
		if err := w.Save(); err != nil {
			return err
		}
	}
	return nil
}

// dueMends returns the mends that belong to the work on this base, and that neither it nor the base holds.
func (w *Work) dueMends(ctx context.Context) (due record.Repairs, err error) {
	all, err := w.AllRepairs()
	if err != nil {
		return nil, err
	}
	mends := all.Of(record.Mend)
	mends = slices.DeleteFunc(mends, func(mend record.Repair) bool { return slices.Contains(w.Mends, mend.Key()) })
	inHistory, err := w.madeOnThisHistory(ctx, mends)
	if err != nil {
		return nil, err
	}
	for _, mend := range mends {
		if !mend.Anywhere && !inHistory[mend.Base] {
			continue
		}
		landed, err := w.hasLanded(ctx, mend)
		if err != nil {
			return nil, err
		}
		if !landed {
			due = append(due, mend)
		}
	}
	return due, nil
}

// hasLanded takes a mend that history is in doubt about for landed: the base has had it, or something like it.
func (w *Work) hasLanded(ctx context.Context, mend record.Repair) (bool, error) {
	if w.history == nil {
		w.history = landing.New(w.Repo, w.Job.Plan.Name, w.Job.Base)
	}
	verdict, err := w.history.OfMend(ctx, w.Job.Node.ID, mend)
	return verdict.Landed || verdict.Doubt != nil, err
}

// MendFlags tell a reviewer of the person's mends that the work holds, and of those that it leaves out.
func (w *Work) MendFlags(ctx context.Context) (flags []string, err error) {
	all, err := w.AllRepairs()
	if err != nil {
		return nil, err
	}
	var held, leftOut []string
	for _, mend := range all.Of(record.Mend) {
		if slices.Contains(w.Mends, mend.Key()) {
			held = append(held, mend.Paths()...)
			continue
		}
		isMissing, err := w.lacks(ctx, mend)
		if err != nil {
			return nil, err
		}
		if isMissing {
			leftOut = append(leftOut, mend.Paths()...)
		}
	}
	if len(held) > 0 {
		flags = append(flags, "it holds a person's edit of "+listOnce(held))
	}
	if len(leftOut) > 0 {
		const why = " is left out: it was made on another line of history, or does not merge with this base"
		flags = append(flags, "a person's earlier edit of "+listOnce(leftOut)+why)
	}
	return flags, nil
}

// lacks reports whether a mend is neither in the work, as it may be through a fix, nor in the base's history.
func (w *Work) lacks(ctx context.Context, mend record.Repair) (bool, error) {
	edits, fits, err := w.fit(ctx, mend.Edits, nil)
	if err != nil || fits && len(edits) == 0 {
		return false, err
	}
	landed, err := w.hasLanded(ctx, mend)
	return !landed, err
}

func listOnce(paths []string) string {
	return strings.Join(fault.FirstFew(slices.Compact(slices.Sorted(slices.Values(paths)))), ", ")
}
