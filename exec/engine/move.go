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
func (r *Run) moveBranch(ctx context.Context) state.Event {
	result := *r.journal.Run.Node(state.ResultID).Result
	worktree, err := r.move(ctx, git.ID(result.Commit), git.ID(result.Tree))
	if err != nil {
		return state.BranchRefused{Error: fault.From(err)}
	}
	return state.BranchMoved{Commit: result.Commit, Worktree: worktree}
}

// move points the branch at commit, and returns the review worktree, which has it checked out.
func (r *Run) move(ctx context.Context, commit, tree git.ID) (worktree string, err error) {
	spec := r.Spec()
	b, err := r.readBranch(ctx, spec)
	defer b.close()
	if err != nil {
		return "", err
	}
	if !spec.DropReview && b.shows(commit, tree) {
		return b.review.Path, nil
	}
	if err := r.movable(ctx, spec, b, "phax resume "+spec.Name); err != nil {
		return "", err
	}
	if err := r.saveReview(ctx, b); err != nil {
		return "", err
	}
	if err := r.checkOutResult(ctx, b, commit, tree); err != nil {
		return "", err
	}
	err = r.engine.Repo.Update(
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
func (r *Run) saveReview(ctx context.Context, b *branch) error {
	if b.hasForeignTip() {
		ref, err := record.SetAside(r.engine.Repo, r.Spec().Name, b.tip)
		if err != nil {
			return err
		}
		r.engine.Notify("the old tip of " + r.Spec().Branch() + " is saved as " + ref)
	}
	old := b.review
	if old == nil {
		return nil
	}
	saved, err := old.Rescue(ctx)
	r.announceSaved(saved)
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

func (r *Run) checkOutResult(ctx context.Context, b *branch, commit, tree git.ID) (err error) {
	nodes := r.engine.Runner
	if b.result == nil {
		owner := pool.Owner{Run: r.Spec().Name, Node: state.ResultID}
		b.result, err = nodes.Pool().Acquire(ctx, owner, tree)
		if err != nil {
			return err
		}
	}
	copies, _ := nodes.Copies(r.Spec().Config.Copy)
	saved, err := b.result.Reset(ctx, pool.Content{Head: commit, Tree: tree, Copy: copies})
	r.announceSaved(saved)
	return err
}

func (r *Run) announceSaved(saved []string) {
	for _, ref := range saved {
		r.engine.Notify("the edits in the review worktree are saved as " + ref)
	}
}

// releaseWorktrees frees those that were kept for nodes that are now done, or gone from the plan.
func (r *Run) releaseWorktrees(ctx context.Context) error {
	run := r.journal.Run
	slots, err := r.engine.Runner.Pool().Kept(ctx, func(o pool.Owner) bool {
		n := run.Node(o.Node)
		gone := n == nil && run.Spec.Only == "" && o.Node != pool.Review
		return o.Run == run.Spec.Name && (gone || n != nil && n.State == state.Done && n.Kind != state.Final)
	})
	for _, s := range slots {
		saved, rescueErr := s.Rescue(ctx)
		for _, ref := range saved {
			r.engine.Notify("the work left in " + s.Path + " is saved as " + ref)
		}
		err = errors.Join(err, rescueErr, s.Release())
	}
	return err
}
