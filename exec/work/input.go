package work

import (
	"context"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// Input is the commit that work starts from: the one parent, or the parents as git merges them.
type Input struct {
	Commit, Tree git.ID
	// Conflicts are those of that merge. Their markers are in the tree.
	Conflicts []git.Conflict
}

func (w *Work) mergeParents(ctx context.Context) (Input, error) {
	parents, err := independent(ctx, w.Repo, w.Job.Parents)
	if err != nil {
		return Input{}, err
	}
	first := parents[0]
	input := Input{Commit: first.Commit, Tree: first.Tree}
	if len(parents) == 1 {
		return input, nil
	}
	// A merge follows the attributes of the worktree that it is made in.
	if err := w.Reset(ctx, first.Commit, first.Tree); err != nil {
		return Input{}, err
	}
	for i, next := range parents[1:] {
		ours := git.Side{Commit: input.Commit, Name: first.ID}
		if i > 0 {
			ours.Name = otherThan(next.ID, "earlier")
		}
		merged, err := w.merge(ctx, ours, git.Side{Commit: next.Commit, Name: next.ID})
		if err != nil {
			return Input{}, err
		}
		input.Tree = merged.Tree
		input.Conflicts = append(input.Conflicts, merged.Conflicts...)
		input.Commit, err = w.Repo.WriteCommit(git.Commit{
			Tree:    merged.Tree,
			Parents: []git.ID{input.Commit, next.Commit},
			Message: "phax: merge " + next.ID,
		})
		if err != nil {
			return Input{}, err
		}
	}
	return input, nil
}

// otherThan returns name, changed if a phase has taken it.
func otherThan(taken, name string) string {
	if name == taken {
		return name + "-side"
	}
	return name
}

// BeginAnew starts an empty checkpoint on input, for the work of the given id.
func (w *Work) BeginAnew(input Input, id string) {
	w.Checkpoint = &record.Checkpoint{Outcome: state.Ran, WorkID: id, Force: w.Job.Node.Force}
	w.placeOn(input)
}

// Begin starts the checkpoint on input as the cache has decided, and returns the earlier
// change that is still to be carried there. newID names the work if there is none.
func (w *Work) Begin(ctx context.Context, input Input, newID string) (record.Span, error) {
	switch w.Earlier.Course() {
	case GoOn:
		return w.beginFromUnfinished(ctx, input)
	case Replay:
		return w.beginFromRecord(input), nil
	}
	w.BeginAnew(input, newID)
	return record.Span{}, nil
}

func (w *Work) beginFromUnfinished(ctx context.Context, input Input) (record.Span, error) {
	change := record.Span{Start: w.Start, Commit: w.ID}
	w.ForgetCall(state.Fix, state.Merge)
	standing, err := w.Standing(ctx)
	if err != nil {
		return record.Span{}, err
	}
	w.Conflicts = standing.All()
	w.placeOn(input)
	return change, nil
}

func (w *Work) beginFromRecord(input Input) record.Span {
	latest := w.Earlier.Latest
	w.Checkpoint = &record.Checkpoint{
		Outcome:        state.Replayed,
		WorkID:         latest.WorkID,
		Force:          latest.Force,
		Agent:          latest.Agent,
		HandoffSettled: true,
		BeforeFixes:    input.Tree,
	}
	// The session that did the work may be on another machine, and is costly to read again.
	w.Session = providers.Session{}
	w.placeOn(input)
	return latest.Source
}

// placeOn makes the checkpoint one of no change to input.
func (w *Work) placeOn(input Input) {
	w.After = w.Earlier.latestID()
	w.Input = w.Job.Input()
	w.Start = input.Commit
	w.Tree = input.Tree
	w.Merged = input.Tree
	w.Fixes = 0
	w.Locked = ""
}
