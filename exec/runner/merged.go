package runner

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Once a run's branch is merged, a replay would fight the later changes that came with
// it or after it. Both tests here err towards replaying: a needless call is better than lost work.

// inputHoldsWork reports whether start has a phase's files as the run's last result had them.
func (t *task) inputHoldsWork(ctx context.Context, start git.Commit) (bool, error) {
	tip, err := t.repo.ReadCommit(record.Tips + t.job.Run)
	if err != nil || tip.ID == "" || t.job.Node.Kind != state.AgentPhase {
		return false, err
	}
	source := t.known.Latest.Source
	change, err := t.repo.Diff(ctx, source.Start, source.Commit)
	if err != nil {
		return false, err
	}
	if same, err := t.agree(ctx, change, tip.ID, start.ID); err != nil || !same {
		return false, err
	}
	if inTip, err := t.descendsFromWork(ctx, tip.ID); err != nil || !inTip {
		return false, err
	}
	// If later phases undid it all, the files say nothing, and only ancestry tells of a merge.
	if undone, err := t.agree(ctx, change, source.Start, start.ID); err != nil || !undone {
		return err == nil, err
	}
	merged, err := t.repo.Reachable(ctx, start.ID, []git.ID{tip.ID})
	return len(merged) > 0, err
}

// wasMerged reports whether a replay that gave tree adds nothing but conflicts to an input that descends from the work.
func (t *task) wasMerged(ctx context.Context, start git.Commit, tree git.ID, conflicts []git.Conflict) (bool, error) {
	if len(conflicts) == 0 {
		return false, nil
	}
	added, err := t.repo.Diff(ctx, start.Tree, tree)
	if err != nil || !allConflicted(added, conflicts) {
		return false, err
	}
	return t.descendsFromWork(ctx, start.ID)
}

func allConflicted(changes []git.Change, conflicts []git.Conflict) bool {
	return !slices.ContainsFunc(changes, func(change git.Change) bool {
		return !slices.ContainsFunc(conflicts, func(c git.Conflict) bool { return c.Path == change.Path })
	})
}

// descendsFromWork reports whether commit has among its ancestors one that held the recorded work.
func (t *task) descendsFromWork(ctx context.Context, commit git.ID) (bool, error) {
	holders := []git.ID{t.known.Latest.Source.Commit}
	for rec, err := range t.known.Latest.Replays(t.repo) {
		if err != nil {
			return false, err
		}
		holders = append(holders, rec.Commit)
	}
	reached, err := t.repo.Reachable(ctx, commit, holders)
	return len(reached) > 0, err
}

// agree reports whether two commits are the same in all the paths of change.
func (t *task) agree(ctx context.Context, change []git.Change, a, b git.ID) (bool, error) {
	differences, err := t.repo.Diff(ctx, a, b)
	differs := map[string]bool{}
	for _, d := range differences {
		differs[d.Path] = true
	}
	return !slices.ContainsFunc(change, func(c git.Change) bool { return differs[c.Path] }), err
}
