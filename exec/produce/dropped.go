package produce

import (
	"context"
	"errors"
	"maps"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// A repair is there to make a change fit. These say when it has taken that change away instead.

// wasRepaired reports whether the work has met a conflict or a refusal since git merged it.
func wasRepaired(w *work.Work) bool { return len(w.Conflicts) > 0 || w.Refused.Tree != "" }

// droppedFlags name the paths in which a repair has not kept all that the merged tree changes in the tree from.
func droppedFlags(ctx context.Context, w *work.Work, from git.ID) ([]string, error) {
	if !wasRepaired(w) {
		return nil, nil
	}
	repairs, err := w.Repo.Edits(ctx, w.Merged, w.Tree)
	if err != nil {
		return nil, err
	}
	var dropped []string
	for _, repair := range repairs {
		if repair.Moved || isLockFile(w.Job.Config, repair.Path) || w.IsByPerson(repair.Path, repair.After.ID) {
			continue
		}
		keeps, err := keepsChange(w.Repo, from, repair)
		if err != nil {
			return nil, err
		}
		if !keeps {
			dropped = append(dropped, repair.Path)
		}
	}
	if len(dropped) == 0 {
		return nil, nil
	}
	paths := strings.Join(fault.FirstFew(dropped), ", ")
	return []string{"a repair dropped or rewrote part of the change in " + paths}, nil
}

func isLockFile(config dag.Config, path string) bool {
	return dag.MatchAny(config.SetupInputs, path) && !dag.MatchAny(config.Manifests, path)
}

// keepsChange reports whether a path still has, after a repair, all in which it differed from the tree from before it.
func keepsChange(repo *git.Repo, from git.ID, repair git.Edit) (bool, error) {
	original, err := repo.Read(string(from) + ":" + repair.Path)
	if err != nil || original.ID == repair.Before.ID {
		return true, err
	}
	wanted, wantedErr := repo.Delta(original.ID, repair.Before.ID)
	kept, keptErr := repo.Delta(original.ID, repair.After.ID)
	maps.DeleteFunc(wanted, func(line string, _ int) bool { return guard.IsMarker(line) })
	return original.ID != repair.After.ID && kept.Contains(wanted), errors.Join(wantedErr, keptErr)
}

// undonePhases returns the phases in a join's input of whose change its repairs have left nothing.
func undonePhases(ctx context.Context, w *work.Work) (ids []string, err error) {
	if !wasRepaired(w) {
		return nil, nil
	}
	edits, err := w.Repo.Edits(ctx, w.Merged, w.Tree)
	if err != nil {
		return nil, err
	}
	repairs := map[string]git.Edit{}
	for _, e := range edits {
		if !w.IsByPerson(e.Path, e.After.ID) {
			repairs[e.Path] = e
		}
	}
	commits, err := w.Repo.Log(ctx, w.Start, w.Job.Base)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		undone, err := isUndone(w, commit.Edits, repairs)
		if err != nil {
			return nil, err
		}
		// A join's commit is a repair itself.
		if _, node := record.Trailers(commit.Message); undone && !strings.Contains(node, "+") {
			ids = append(ids, node)
		}
	}
	return ids, nil
}

// isUndone reports whether every path of a change is as it was before the change or in the base, some by repairs.
func isUndone(w *work.Work, change []git.Edit, repairs map[string]git.Edit) (bool, error) {
	byRepair := false
	for _, part := range change {
		repair, repaired := repairs[part.Path]
		now, nowErr := w.Repo.Read(string(w.Tree) + ":" + part.Path)
		inBase, baseErr := w.Repo.Read(string(w.Job.BaseTree) + ":" + part.Path)
		if err := errors.Join(nowErr, baseErr); err != nil {
			return false, err
		}
		keepsMode := part.Before.ID == part.After.ID && (!repaired || repair.After.Mode == part.After.Mode)
		if repair.Moved && part.After.ID != "" || keepsMode || now.ID != part.Before.ID && now.ID != inBase.ID {
			return false, nil
		}
		byRepair = byRepair || repaired
	}
	return byRepair, nil
}

// undone returns the stop for a repair that has left nothing of the work of phases.
func undone(ctx context.Context, w *work.Work, what string, phases ...string) error {
	if err := w.TakeBackRepairs(ctx); err != nil {
		return err
	}
	const advice = "the work is in %s as it was before: mend it there and resume, or have it done anew on this base"
	return fault.New(fault.NoChange, "a repair has undone %s", what).
		AdviseLocally(advice, w.Slot.Path).
		Then("%s --force %s", w.Job.Command, strings.Join(phases, " --force "))
}
