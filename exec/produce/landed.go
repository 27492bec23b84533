package produce

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// Once a run's branch is merged, a replay would conflict with the changes that came with it or
// after it. Both tests here err towards replaying: a needless call is better than lost work.

// inputHoldsWork reports whether input has a phase's files as the run's last result had them.
func inputHoldsWork(ctx context.Context, w *work.Work, input work.Input) (bool, error) {
	repo, latest := w.Repo, w.Earlier.Latest
	tip, err := repo.ReadCommit(record.Tips + w.Job.Run)
	if err != nil || tip.ID == "" {
		return false, err
	}
	change, err := repo.Diff(ctx, latest.Source.Start, latest.Source.Commit)
	if err != nil {
		return false, err
	}
	if same, err := agree(ctx, repo, change, tip.ID, input.Commit); err != nil || !same {
		return false, err
	}
	if inTip, err := descendsFrom(ctx, repo, tip.ID, latest); err != nil || !inTip {
		return false, err
	}
	undone, err := agree(ctx, repo, change, latest.Source.Start, input.Commit)
	if err != nil {
		return false, err
	}
	if !undone {
		return true, nil
	}
	// If later phases undid it all, the files say nothing, and only ancestry tells of a merge.
	merged, err := repo.Reachable(ctx, input.Commit, []git.ID{tip.ID})
	return len(merged) > 0, err
}

// wasMerged reports whether a replay adds nothing but conflicts to an input that descends from the work.
func wasMerged(ctx context.Context, w *work.Work, input work.Input, replay work.Merged) (bool, error) {
	if len(replay.Conflicts) == 0 {
		return false, nil
	}
	added, err := w.Repo.Diff(ctx, input.Tree, replay.Tree)
	if err != nil || !allConflicted(added, replay.Conflicts) {
		return false, err
	}
	return descendsFrom(ctx, w.Repo, input.Commit, w.Earlier.Latest)
}

// descendsFrom reports whether commit has among its ancestors one that held the work of rec.
func descendsFrom(ctx context.Context, repo *git.Repo, commit git.ID, rec *record.Record) (bool, error) {
	holders := []git.ID{rec.Source.Commit}
	for replay, err := range rec.Replays(repo) {
		if err != nil {
			return false, err
		}
		holders = append(holders, replay.Commit)
	}
	reached, err := repo.Reachable(ctx, commit, holders)
	return len(reached) > 0, err
}

// agree reports whether two commits are the same in all the paths of change.
func agree(ctx context.Context, repo *git.Repo, change []git.Change, a, b git.ID) (bool, error) {
	differences, err := repo.Diff(ctx, a, b)
	differs := map[string]bool{}
	for _, d := range differences {
		differs[d.Path] = true
	}
	return !slices.ContainsFunc(change, func(c git.Change) bool { return differs[c.Path] }), err
}
