package runner

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// join returns the commit to start from: the one parent, or the parents as git merges them.
func (t *task) join(ctx context.Context) (git.Commit, []git.Conflict, error) {
	parents, err := t.independent(ctx, t.job.Parents)
	if err != nil {
		return git.Commit{}, nil, err
	}
	first := parents[0]
	merged := git.Commit{ID: first.Commit, Tree: first.Tree}
	if len(parents) == 1 {
		return merged, nil, nil
	}
	// A merge follows the attributes of the worktree that it is made in.
	if err := t.reset(ctx, first.Commit, first.Tree); err != nil {
		return merged, nil, err
	}
	var all []git.Conflict
	for i, next := range parents[1:] {
		ours := git.Side{Commit: merged.ID, Name: first.ID}
		if i > 0 {
			ours.Name = otherThan(next.ID, "earlier")
		}
		tree, conflicts, err := t.merge(ctx, ours, git.Side{Commit: next.Commit, Name: next.ID})
		if err != nil {
			return merged, nil, err
		}
		all = append(all, conflicts...)
		merged = git.Commit{Tree: tree, Parents: []git.ID{merged.ID, next.Commit}, Message: "phax: merge " + next.ID}
		if merged.ID, err = t.repo.WriteCommit(merged); err != nil {
			return merged, nil, err
		}
	}
	return merged, all, nil
}

// otherThan returns name, changed if a phase has taken it.
func otherThan(taken, name string) string {
	if name == taken {
		return name + "-side"
	}
	return name
}

// reuseResolutions resolves each marked conflict that the join's last record met in
// just the same form, so that a change to a third parent does not pay for it again.
func (t *task) reuseResolutions(ctx context.Context, marked []git.Conflict) error {
	w := t.work
	if t.job.Node.Kind.IsPhase() || len(marked) == 0 || w.Outcome != state.Ran || w.Edited || w.Force != "" {
		return nil
	}
	refs, err := t.repo.Refs(ctx, record.Local+t.job.Plan.Name+"/"+t.job.Node.ID+"/")
	if err != nil || len(refs) == 0 {
		return err
	}
	last, err := record.Load(t.repo, refs[0].Name)
	// A resolution that reached into other files would come back in part.
	if last == nil || !allConflicted(last.Changes, marked) {
		return err
	}
	resolved, err := t.repo.Files(ctx, last.Commit)
	if err != nil {
		return err
	}
	for _, f := range resolved {
		if !slices.ContainsFunc(marked, func(c git.Conflict) bool { return c.Path == f.Path }) {
			continue
		}
		then, thenErr := t.repo.Read(string(last.Start) + ":" + f.Path)
		now, nowErr := t.repo.Read(string(w.Tree) + ":" + f.Path)
		if err = errors.Join(thenErr, nowErr); err == nil && then.ID == now.ID {
			err = t.slot.Put(ctx, f.Path, f)
		}
		if err != nil {
			return err
		}
	}
	if err := t.snapshot(ctx); err != nil {
		return err
	}
	return t.save()
}
