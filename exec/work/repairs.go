package work

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// keepsRepairs reports whether what is done to the work goes beside its change. Until
// an agent's work has first passed, all that is done to it is part of that change.
func (w *Work) keepsRepairs() bool { return !w.Earlier.Original || w.Outcome != state.Ran }

// AllRepairs returns the repairs that the node has: those of its records, and this work's own.
func (w *Work) AllRepairs() (record.Repairs, error) {
	inherited, err := w.inherited()
	return record.Join(inherited, w.Repairs), err
}

// inherit starts to read the repairs of the node's records.
func (w *Work) inherit(ctx context.Context) {
	job, earlier := w.Job, w.Earlier
	w.inherited = sync.OnceValues(func() (record.Repairs, error) {
		var own record.Repairs
		if earlier.Usable {
			own = earlier.Latest.Repairs
		}
		if earlier.Usable && isUndivided(earlier.Latest) {
			repair, err := undivided(ctx, w.Repo, earlier.Latest)
			if err != nil {
				return nil, err
			}
			own = record.Join(own, record.Repairs{repair})
		}
		// An agent's repairs fit only the work that they were made for, and to force a node is to ask for none.
		if earlier.Original || job.Node.Force != "" {
			return own, nil
		}
		// A join's or a command's outlive its definition, which changes with any phase before it.
		records, err := record.All(ctx, w.Repo, job.Plan.Name+"/"+job.Node.ID+"/")
		if err != nil || len(records) == 0 {
			return own, err
		}
		return record.Join(own, records[0].Repairs), nil
	})
	// It may start a process, which can go beside the checkout.
	go func() { _, _ = w.inherited() }()
}

// newRepair returns what has been done to the tree from, as a repair. It has no edits if nothing has.
func (w *Work) newRepair(ctx context.Context, kind record.RepairKind, from git.ID) (record.Repair, error) {
	edits, err := w.Repo.Edits(ctx, from, w.Tree)
	repair := record.Repair{Kind: kind, Base: w.Job.Base, Input: w.Input, Time: time.Now().UTC()}
	for _, e := range edits {
		edit := record.Edit{Path: record.Path(e.Path), Before: e.Before, After: e.After}
		edit.ByPerson = w.IsByPerson(e.Path, e.After.ID)
		repair.Edits = append(repair.Edits, edit)
	}
	return repair, err
}

// IsByPerson reports whether a person made this version of a path.
func (w *Work) IsByPerson(path string, version git.ID) bool {
	return slices.Contains(w.Exemptions, record.Exemption{Path: path, ID: version, ByPerson: true})
}

// fit returns the edits as they apply to the work, less those that it holds already. It reports false if
// one of them meets a conflict. standIns replace the work's own versions of some paths in that merge.
func (w *Work) fit(
	ctx context.Context, edits []record.Edit, standIns map[string]git.File,
) ([]record.Edit, bool, error) {
	current, err := w.Repo.Lookup(ctx, w.Tree, record.Repair{Edits: edits}.Paths())
	if err != nil {
		return nil, false, err
	}
	var fitted []record.Edit
	for _, edit := range edits {
		path := string(edit.Path)
		ours, replaced := standIns[path]
		if !replaced {
			ours = current[path]
		}
		merged, clean, err := w.Repo.MergeFile(ctx, edit.Before, ours, edit.After)
		if err != nil || !clean {
			return nil, false, err
		}
		if merged != current[path] {
			edit.Before = current[path]
			edit.After = merged
			fitted = append(fitted, edit)
		}
	}
	return fitted, true, nil
}

// put makes edits that fit part of the work. The caller saves it.
func (w *Work) put(ctx context.Context, edits []record.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	// What a crash leaves half done must not pass for a person's edit.
	if err := w.Slot.Begin(pool.Testing); err != nil {
		return err
	}
	// A file may take the place of a folder that goes, or the other way round.
	deletionsFirst := func(a, b record.Edit) int { return cmp.Compare(len(a.After.ID), len(b.After.ID)) }
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), deletionsFirst) {
		path := string(edit.Path)
		if err := w.Slot.Put(ctx, path, edit.After); err != nil {
			return err
		}
		if edit.ByPerson {
			w.Exemptions = append(w.Exemptions, record.Exemption{Path: path, ID: edit.After.ID, ByPerson: true})
		}
	}
	return w.Snapshot(ctx)
}

// salvage returns the repairs of unfinished work that is being left, with what it had under way.
func (w *Work) salvage(ctx context.Context, left *record.Checkpoint) (record.Repairs, error) {
	old := &Work{Site: w.Site, Checkpoint: left, Earlier: w.Earlier, inherited: w.inherited}
	if err := errors.Join(old.noteResolution(ctx), old.NoteFix(ctx)); err != nil {
		return nil, err
	}
	return left.Repairs, nil
}

// TakeBackRepairs returns work that its repairs have undone to what it was before them. The stop for
// that then holds only for as long as its cause does. A person's mends stay among the repairs.
func (w *Work) TakeBackRepairs(ctx context.Context) error {
	byFix := w.Refused.Tree != ""
	undid := func(r record.Repair) bool { return r.Kind == record.Resolution && !byFix }
	w.Repairs = slices.DeleteFunc(w.Repairs, undid)
	w.Refused = record.Refused{}
	w.Fixes = 0
	w.Locked = ""
	w.Tree = w.BeforeFixes
	if w.keepsRepairs() {
		w.Mends = nil
		w.Exemptions = nil
		w.Settled = nil
		w.Resolved = false
	}
	if err := w.SaveCheckpoint(); err != nil {
		return err
	}
	return errors.Join(w.Reset(ctx, w.Start, w.Tree), w.Save())
}
