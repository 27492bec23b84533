package work

import (
	"context"
	"maps"
	"slices"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Resolve settles the work's conflicts: by stored resolutions where there are any, and then by calling rest.
func (w *Work) Resolve(ctx context.Context, rest func(context.Context) error) error {
	if err := w.recallResolutions(ctx); err != nil {
		return err
	}
	if err := rest(ctx); err != nil {
		return err
	}
	if w.Resolved {
		return nil
	}
	if err := w.noteResolution(ctx); err != nil {
		return err
	}
	w.Resolved = true
	return w.Save()
}

// noteResolution keeps what has been done about the conflicts, for any node that meets them again.
func (w *Work) noteResolution(ctx context.Context) error {
	if w.Resolved || len(w.Conflicts) == 0 {
		return nil
	}
	standing, err := w.Standing(ctx)
	if err != nil {
		return err
	}
	identities, err := guard.Identify(ctx, w.Repo, w.Conflicts, w.Merged)
	if err != nil {
		return err
	}
	now, err := w.Repo.Lookup(ctx, w.Tree, guard.Paths(w.Conflicts))
	if err != nil {
		return err
	}
	repair, err := w.newRepair(ctx, record.Resolution, w.Merged)
	if err != nil {
		return err
	}
	// The edits of other paths stay as they are. A conflicted path has an edit even if one side's version was kept.
	repair.Edits = slices.DeleteFunc(repair.Edits, func(e record.Edit) bool {
		return guard.Involves(w.Conflicts, string(e.Path))
	})
	others := len(repair.Edits)
	for _, path := range slices.Sorted(maps.Keys(identities)) {
		if guard.Involves(standing.All(), path) {
			continue
		}
		repair.Edits = append(repair.Edits, record.Edit{
			Path:     record.Path(path),
			Before:   identities[path].File,
			After:    now[path],
			Conflict: identities[path].Key,
			ByPerson: w.IsByPerson(path, now[path].ID),
		})
	}
	if len(repair.Edits) > others && !w.wasRecalled(repair) {
		w.Repairs = append(w.Repairs, repair)
	}
	return nil
}

// wasRecalled reports whether stored resolutions alone gave a resolution that the node's own repairs hold too.
func (w *Work) wasRecalled(resolution record.Repair) bool {
	own, _ := w.AllRepairs()
	return w.recalled == w.Tree && slices.ContainsFunc(own, func(r record.Repair) bool {
		return slices.Equal(conflictKeys(r), conflictKeys(resolution))
	})
}

func conflictKeys(r record.Repair) (keys []string) {
	for _, e := range r.Edits {
		if e.Conflict != "" {
			keys = append(keys, e.Conflict)
		}
	}
	return keys
}

func (w *Work) recallResolutions(ctx context.Context) error {
	standing, err := w.Standing(ctx)
	if err != nil || len(standing.All()) == 0 {
		return err
	}
	identities, err := guard.Identify(ctx, w.Repo, standing.All(), w.Merged)
	if err != nil {
		return err
	}
	// A path that someone has begun to resolve is left to them.
	edited, err := w.Repo.Diff(ctx, w.Merged, w.Tree)
	if err != nil {
		return err
	}
	for _, change := range edited {
		delete(identities, change.Path)
	}
	before := w.Tree
	for _, source := range []func(context.Context) (record.Repairs, error){w.ownResolutions, w.othersResolutions} {
		if len(identities) == 0 {
			break
		}
		stored, err := source(ctx)
		if err != nil {
			return err
		}
		for _, resolution := range stored {
			if err := w.recall(ctx, resolution, identities); err != nil {
				return err
			}
		}
	}
	w.recalled = w.Tree
	if err := w.exemptResolution(ctx, before); err != nil {
		return err
	}
	return w.Save()
}

// exemptResolution spares what was put in place since the tree before from the rules for fixes.
func (w *Work) exemptResolution(ctx context.Context, before git.ID) error {
	changes, err := w.Repo.Diff(ctx, before, w.Tree)
	for _, c := range changes {
		if !w.IsByPerson(c.Path, c.New) {
			w.Exemptions = append(w.Exemptions, record.Exemption{Path: c.Path, ID: c.New})
		}
	}
	return err
}

// ownResolutions returns the node's, the newest first.
func (w *Work) ownResolutions(context.Context) (record.Repairs, error) {
	own, err := w.AllRepairs()
	stored := slices.Concat(own.Of(record.Undivided), own.Of(record.Resolution))
	slices.Reverse(stored)
	return stored, err
}

// othersResolutions returns those of all the plan's nodes, the newest first.
func (w *Work) othersResolutions(ctx context.Context) (stored record.Repairs, err error) {
	// To force a node is to ask for its conflicts to be thought about again.
	if w.Job.Node.Force != "" {
		return nil, nil
	}
	records, err := record.All(ctx, w.Repo, w.Job.Plan.Name+"/")
	for _, rec := range records {
		stored = append(stored, rec.Repairs.Of(record.Resolution)...)
	}
	slices.SortStableFunc(stored, func(a, b record.Repair) int { return b.Time.Compare(a.Time) })
	return stored, err
}

// recall applies a resolution to those of its conflicts that are open, and takes them out of open.
func (w *Work) recall(ctx context.Context, resolution record.Repair, open map[string]guard.Identity) error {
	if resolution.Kind == record.Undivided {
		return w.recallUndivided(ctx, resolution, open)
	}
	edits, standIns := matching(resolution, open)
	if len(standIns) == 0 {
		return nil
	}
	fitted, fits, err := w.fit(ctx, edits, standIns)
	if err != nil || !fits {
		return err
	}
	for path := range standIns {
		delete(open, path)
		w.Settled = append(w.Settled, path)
	}
	return w.put(ctx, fitted)
}

// matching returns the edits of a resolution that answer open conflicts, and the versions that they apply to.
func matching(resolution record.Repair, open map[string]guard.Identity) ([]record.Edit, map[string]git.File) {
	byKey := map[string]string{}
	for path, identity := range open {
		byKey[identity.Key] = path
	}
	var ofConflicts, ofOthers []record.Edit
	standIns := map[string]git.File{}
	for _, edit := range resolution.Edits {
		path, isOpen := byKey[edit.Conflict]
		switch {
		case edit.Conflict == "":
			ofOthers = append(ofOthers, edit)
		case isOpen:
			edit.Path = record.Path(path)
			standIns[path] = open[path].File
			ofConflicts = append(ofConflicts, edit)
		}
	}
	// Which of its conflicts the edits of other files were for is not known, so they come with all or not at all.
	if len(ofOthers) > 0 && len(ofConflicts) < len(conflictKeys(resolution)) {
		return nil, nil
	}
	return append(ofConflicts, ofOthers...), standIns
}
