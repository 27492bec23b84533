package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/state"
)

// setUp runs the setup commands if their inputs differ from their last success in this worktree.
func (t *task) setUp(ctx context.Context) error {
	commands := t.job.Config.Commands.Setup
	if len(commands) == 0 {
		return nil
	}
	confined, err := t.openSandbox(ctx)
	if err != nil {
		return err
	}
	want, last := pool.Setup{Commands: digestOf(commands), Sandbox: confined.Identity(), Tree: t.work.Tree}, t.slot.LastSetup()
	if last.Commands == want.Commands && last.Sandbox == want.Sandbox && last.Tree != "" {
		// The error is a tree that git gc has taken, and setup then runs again.
		if changed, err := t.touches(ctx, last.Tree, t.job.Config.SetupInputs); err == nil && !changed {
			return nil
		}
	}
	t.step(state.Setup)
	if err := t.slot.BeginSetup(); err != nil {
		return err
	}
	for _, c := range commands {
		if err = t.prepareWith(ctx, "the setup command", c); err != nil {
			want.Tree = ""
			break
		}
		if err = t.sandbox.KeepSetup(); err != nil {
			break
		}
	}
	return errors.Join(err, t.slot.EndSetup(context.WithoutCancel(ctx), want))
}

// lock runs the lock commands if an agent has changed a manifest, and keeps their edits.
func (t *task) lock(ctx context.Context) error {
	commands := t.job.Config.Commands.Lock
	if len(commands) == 0 || t.job.Node.Kind == state.CommandPhase {
		return nil
	}
	if changed, err := t.touches(ctx, cmp.Or(t.work.Locked, t.startTree), t.job.Config.Manifests); err != nil || !changed {
		return err
	}
	t.step(state.Setup)
	if err := t.slot.Begin(pool.Testing); err != nil {
		return err
	}
	for _, c := range commands {
		if err := t.prepareWith(ctx, "the lock command", c); err != nil {
			return errors.Join(err, t.undoTools(context.WithoutCancel(ctx)))
		}
	}
	if err := t.snapshot(ctx); err != nil {
		return err
	}
	t.work.Locked = t.work.Tree
	return t.save()
}

// undoTools takes back all that commands have done to the work since it was saved.
func (t *task) undoTools(ctx context.Context) error {
	edits, err := t.slot.Sweep(ctx)
	if err == nil && len(edits) > 0 {
		err = t.slot.Revert(ctx)
	}
	if err != nil {
		return err
	}
	return t.slot.Saved(t.work.Tree)
}

// touches reports whether the work differs from the tree since in a path that one of globs covers.
func (t *task) touches(ctx context.Context, since git.ID, globs []string) (bool, error) {
	changes, err := t.repo.Diff(ctx, since, t.work.Tree)
	return slices.ContainsFunc(changes, func(c git.Change) bool { return dag.MatchAny(globs, c.Path) }), err
}

func (t *task) prepareWith(ctx context.Context, what string, c dag.Command) error {
	_, err := t.execute(ctx, invocation{what: what, command: c, timeout: t.job.Config.Commands.Timeout})
	return err
}
