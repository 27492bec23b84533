package dialog

import (
	"context"
	"errors"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// lockConflicts returns the standing conflicts that the lock commands may settle.
func (d *Dialog) lockConflicts(ctx context.Context) ([]git.Conflict, error) {
	config := &d.Job.Config
	if len(config.Commands.Lock) == 0 {
		return nil, nil
	}
	standing, err := d.Standing(ctx)
	// Whether a lock file that one side has deleted should stay is nothing that a command can say.
	needsJudgement := func(c git.Conflict) bool {
		return !dag.MatchAny(config.LockFiles, c.Path) || c.Ours.ID == "" || c.Theirs.ID == ""
	}
	// With three sides a path is listed twice, and only the first time is ours free of markers.
	samePath := func(a, b git.Conflict) bool { return a.Path == b.Path }
	locks := slices.DeleteFunc(standing.All(), needsJudgement)
	slices.SortStableFunc(locks, func(a, b git.Conflict) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(locks, samePath), err
}

// relock settles the conflicts in lock files by running the lock commands on one side's version.
// It returns a *work.Refusal if any stands after that.
func (d *Dialog) relock(ctx context.Context) error {
	ours := func(c git.Conflict) git.File { return c.Ours.File }
	theirs := func(c git.Conflict) git.File { return c.Theirs.File }
	// Commands that have nothing to add to our version show on theirs whether the file is one that they make.
	for _, side := range []func(git.Conflict) git.File{ours, theirs} {
		locks, err := d.lockConflicts(ctx)
		if err != nil || len(locks) == 0 {
			return err
		}
		var versions []git.File
		for _, c := range locks {
			version := side(c)
			version.Path = c.Path
			versions = append(versions, version)
		}
		if err := d.relockFrom(ctx, versions); err != nil {
			return errors.Join(err, d.EndTrial(ctx))
		}
	}
	locks, err := d.lockConflicts(ctx)
	if err != nil || len(locks) == 0 {
		return err
	}
	return &work.Refusal{Why: "the lock commands do not write " + strings.Join(guard.Paths(locks), ", ")}
}

// relockFrom runs the lock commands on the given versions. A file that they leave alone keeps
// its conflict, since taking it as it is would drop the other side's change.
func (d *Dialog) relockFrom(ctx context.Context, versions []git.File) error {
	d.StartStep(state.Setup)
	if _, err := d.BeginTrial(ctx, versions); err != nil {
		return err
	}
	for _, c := range d.Job.Config.Commands.Lock {
		if err := d.RunConfigured(ctx, "the lock command", c); err != nil {
			return err
		}
	}
	written, err := d.Slot.Worktree().Status(ctx)
	if err != nil {
		return err
	}
	merged, err := d.Repo.Files(ctx, d.Tree)
	if err != nil {
		return err
	}
	var settled []string
	for _, f := range merged {
		if !slices.ContainsFunc(versions, func(v git.File) bool { return v.Path == f.Path }) {
			continue
		}
		if slices.Contains(git.Paths(written), f.Path) {
			settled = append(settled, f.Path)
		} else if err := d.Slot.Put(ctx, f.Path, f); err != nil {
			return err
		}
	}
	return d.keepRelocked(ctx, settled)
}

// keepRelocked makes what the lock commands have left the work.
func (d *Dialog) keepRelocked(ctx context.Context, settled []string) error {
	before := d.Tree
	if err := d.Snapshot(ctx); err != nil {
		return err
	}
	for _, path := range settled {
		d.Notef("the lock commands have settled the conflict in %s", path)
	}
	d.Settled = append(d.Settled, settled...)
	d.Locked = d.Tree
	return errors.Join(d.Exempt(ctx, before, work.MergeCall), d.Save())
}
