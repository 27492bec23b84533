package engine

import (
	"context"
	"errors"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// moveBranch gives the result to its branch, and returns the event that says how that went.
func (d *Driver) moveBranch(ctx context.Context) state.Event {
	result := *d.journal.Run.Node(state.ResultID).Result
	worktree, err := d.move(ctx, git.ID(result.Commit), git.ID(result.Tree))
	if err != nil {
		return state.BranchRefused{Error: fault.From(err)}
	}
	return state.BranchMoved{Commit: result.Commit, Worktree: worktree}
}

// move points the branch at commit, and returns the review worktree, which has it checked out.
func (d *Driver) move(ctx context.Context, commit, tree git.ID) (worktree string, err error) {
	spec := d.Spec()
	b, err := d.readBranch(ctx, spec)
	defer b.close()
	if err != nil {
		return "", err
	}
	if !spec.DropReview && b.shows(commit, tree) {
		return b.review.Path, nil
	}
	if err := d.movable(ctx, spec, b, "phax resume "+spec.Name); err != nil {
		return "", err
	}
	if err := d.saveReview(ctx, b); err != nil {
		return "", err
	}
	if err := d.checkOutResult(ctx, b, commit, tree); err != nil {
		return "", err
	}
	err = d.engine.Repo.Update(
		git.Update{Ref: record.Tips + spec.Name, To: commit},
		git.Update{Ref: b.ref, To: commit, From: b.tip, Checked: true},
	)
	if err != nil {
		return "", fault.New(fault.UnsafeGit, "cannot move %s: %v", spec.Branch(), err)
	}
	if err := b.result.Worktree().Attach(ctx, b.ref); err != nil {
		return "", err
	}
	b.review = b.result
	b.result = nil
	return b.review.Path, b.review.Give(pool.Owner{Run: spec.Name, Node: pool.Review})
}

// saveReview puts a person's commits and edits under refs, and ends the old review worktree's time as that.
func (d *Driver) saveReview(ctx context.Context, b *branch) error {
	if b.hasForeignTip() {
		ref, err := record.SetAside(d.engine.Repo, d.Spec().Name, b.tip)
		if err != nil {
			return err
		}
		d.engine.Notify("the old tip of " + d.Spec().Branch() + " is saved as " + ref)
	}
	old := b.review
	if old == nil {
		return nil
	}
	saved, err := old.Rescue(ctx)
	d.announceSaved(saved)
	if err != nil {
		return err
	}
	if err := old.Detach(); err != nil {
		return err
	}
	b.review = nil
	if b.result != nil {
		return old.Release()
	}
	// The result was cached, so no worktree holds it yet.
	b.result = old
	return old.Give(pool.Owner{Run: old.Owner().Run, Node: state.ResultID})
}

func (d *Driver) checkOutResult(ctx context.Context, b *branch, commit, tree git.ID) (err error) {
	nodes := d.engine.Runner
	if b.result == nil {
		owner := pool.Owner{Run: d.Spec().Name, Node: state.ResultID}
		b.result, err = nodes.Pool().Acquire(ctx, owner, tree)
		if err != nil {
			return err
		}
	}
	copies, _ := nodes.Copies(d.Spec().Config.Copy)
	saved, err := b.result.Reset(ctx, pool.Content{Head: commit, Tree: tree, Copy: copies})
	d.announceSaved(saved)
	return err
}

func (d *Driver) announceSaved(saved []string) {
	for _, ref := range saved {
		d.engine.Notify("the edits in the review worktree are saved as " + ref)
	}
}

// releaseWorktrees frees those that were kept for nodes that are now done, or gone from the plan.
func (d *Driver) releaseWorktrees(ctx context.Context) error {
	run := d.journal.Run
	slots, err := d.engine.Runner.Pool().Kept(ctx, func(o pool.Owner) bool {
		n := run.Node(o.Node)
		gone := n == nil && run.Spec.Only == "" && o.Node != pool.Review
		return o.Run == run.Spec.Name && (gone || n != nil && n.State == state.Done && n.Kind != state.ResultKind)
	})
	for _, s := range slots {
		saved, rescueErr := s.Rescue(ctx)
		for _, ref := range saved {
			d.engine.Notify("the work left in " + s.Path + " is saved as " + ref)
		}
		err = errors.Join(err, rescueErr, s.Release())
	}
	return err
}
