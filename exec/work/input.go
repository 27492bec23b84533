package work

import (
	"cmp"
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

// Begin starts the checkpoint on input, with no change yet. It is a replay if the definition has
// a record to replay, and else new work of the id newID. Of unfinished work it keeps the repairs.
func (w *Work) Begin(ctx context.Context, input Input, newID string) error {
	earlier := w.Earlier
	next := &record.Checkpoint{Outcome: state.Ran, WorkID: newID, Force: w.Job.Node.Force}
	if earlier.Usable {
		next.Force = earlier.Latest.Force
	}
	if earlier.Usable && !earlier.Repeats {
		next.Outcome = state.Replayed
		next.WorkID = earlier.Latest.WorkID
		next.Agent = earlier.Latest.Agent
		next.HandoffSettled = true
		next.BeforeFixes = input.Tree
	}
	if left := cmp.Or(earlier.Unfinished, earlier.outdated); left != nil && left.WorkID == next.WorkID {
		if err := w.takeOver(ctx, left, next); err != nil {
			return err
		}
	}
	// The session that did the work may be on another machine, and is costly to read again.
	next.Session = providers.Session{}
	next.Settled = nil
	w.Checkpoint = next
	w.placeOn(input)
	return nil
}

// takeOver gives next what has been paid for in the checkpoint left.
func (w *Work) takeOver(ctx context.Context, left, next *record.Checkpoint) (err error) {
	if left.Force != next.Force {
		return nil
	}
	if left == w.Earlier.Unfinished {
		next.Agent = left.Agent
		next.Calls = left.Calls
		next.SpentUSD = left.SpentUSD
	}
	next.Repairs, err = w.salvage(ctx, left)
	return err
}

// MoveTo puts the unfinished work's checkpoint on input, and returns its change, which is still to be carried there.
func (w *Work) MoveTo(ctx context.Context, input Input) (record.Span, error) {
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

// placeOn makes the checkpoint one of no change to input.
func (w *Work) placeOn(input Input) {
	w.After = w.Earlier.latestID()
	w.Input = w.Job.Input()
	w.Start = input.Commit
	w.Tree = input.Tree
	w.Merged = input.Tree
	w.Fixes = 0
	w.Locked = ""
	w.Resolved = false
}
