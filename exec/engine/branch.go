package engine

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// branch is a run's result branch as it stands, with the worktrees that may have it checked out.
type branch struct {
	ref string
	// tip is empty if there is no branch; made is the last tip that phax gave it.
	tip, made git.ID
	// review is the review worktree, and result the one that the final gates ran in.
	review, result *pool.Slot
}

func (r *Run) readBranch(ctx context.Context, spec *state.Spec) (*branch, error) {
	repo := r.engine.Repo
	b := &branch{ref: "refs/heads/" + spec.Branch()}
	tip, tipErr := repo.Read(b.ref)
	made, madeErr := repo.Read(record.Tips + spec.Name)
	b.tip, b.made = tip.ID, made.ID
	slots, err := r.engine.Runner.Pool().Kept(ctx, func(o pool.Owner) bool {
		return o.Run == spec.Name && (o.Node == pool.Review || o.Node == state.ResultID)
	})
	for _, s := range slots {
		if s.Owner().Node == pool.Review {
			b.review = s
		} else {
			b.result = s
		}
	}
	return b, errors.Join(tipErr, madeErr, err)
}

func (b *branch) close() {
	if b.review != nil {
		b.review.Keep()
	}
	if b.result != nil {
		b.result.Park()
	}
}

// checkBranch refuses a run whose branch could not be moved without harm. again is the command to try next.
func (r *Run) checkBranch(ctx context.Context, spec *state.Spec, again string) error {
	if spec.Only != "" {
		return nil
	}
	b, err := r.readBranch(ctx, spec)
	defer b.close()
	if err != nil {
		return err
	}
	return r.movable(ctx, spec, b, again)
}

func (r *Run) movable(ctx context.Context, spec *state.Spec, b *branch, again string) error {
	repo, name := r.engine.Repo, spec.Branch()
	if b.tip == "" {
		obstacles, err := repo.Refs(ctx, "refs/heads/phax")
		if err != nil {
			return err
		}
		for _, ref := range obstacles {
			if other := ref.Name[len("refs/heads/"):]; other == "phax" || dag.Match(name, other) {
				return fault.New(fault.UnsafeGit, "git cannot create the branch %s while the branch %s exists", name, other).Then("git branch -m %s NEW-NAME", dag.Quote(other))
			}
		}
	}
	var places []string
	if err := r.engine.Runner.Pool().Exclusively(func() (err error) {
		places, err = repo.CheckedOutAt(ctx, b.ref)
		return err
	}); err != nil {
		return err
	}
	for _, place := range places {
		ours := slices.ContainsFunc([]*pool.Slot{b.review, b.result}, func(s *pool.Slot) bool { return s != nil && s.Path == place })
		if _, err := os.Stat(place); err == nil && !ours {
			detach := "git -C " + dag.Quote(place) + " switch --detach"
			// After the repository has moved, its old review worktree has lost the way to it.
			if strings.HasPrefix(place, spec.Config.Home) {
				detach = "git worktree repair && " + detach
			}
			return fault.New(fault.UnsafeGit, "the branch %s is checked out in %s, so phax cannot move it", name, place).Then("%s && %s", detach, again)
		}
	}
	if repo.Rewriting(b.ref) {
		return fault.New(fault.UnsafeGit, "the branch %s is being rebased or bisected: finish or abort that first", name).Then("%s", again)
	}
	if spec.DropReview {
		return nil
	}
	if b.tip != "" && b.tip != b.made {
		return fault.New(fault.UnsafeGit, "the tip of %s is not one that phax made; --drop-review saves it under a ref and goes on", name).Then("%s --drop-review", again)
	}
	if b.review == nil {
		return nil
	}
	edits, err := b.review.Unsaved(ctx)
	if err == nil && len(edits) > 0 {
		return fault.New(fault.UnsafeGit, "the review worktree %s has edits; --drop-review saves them under a ref and goes on", b.review.Path).
			Showing(listPaths(edits)).Then("%s --drop-review", again)
	}
	return err
}

// moveBranch gives the result to its branch, and returns the event that says how that went.
func (r *Run) moveBranch(ctx context.Context) state.Event {
	result := *r.journal.Run.Node(state.ResultID).Result
	worktree, err := r.move(ctx, git.ID(result.Commit), git.ID(result.Tree))
	if err != nil {
		return state.BranchRefused{Error: fault.From(err)}
	}
	return state.BranchMoved{Commit: result.Commit, Worktree: worktree}
}

func (r *Run) move(ctx context.Context, commit, tree git.ID) (worktree string, err error) {
	e, spec := r.engine, r.Spec()
	b, err := r.readBranch(ctx, spec)
	defer b.close()
	if err != nil {
		return "", err
	}
	if b.tip == commit && b.made == commit && b.result == nil && !spec.DropReview && b.review != nil && b.review.Shows(b.ref, tree) {
		return b.review.Path, nil
	}
	if err := r.movable(ctx, spec, b, "phax resume "+spec.Name); err != nil {
		return "", err
	}
	if b.tip != "" && b.tip != b.made {
		ref, err := record.SetAside(e.Repo, spec.Name, b.tip)
		if err != nil {
			return "", err
		}
		e.Notify("the old tip of " + spec.Branch() + " is saved as " + ref)
	}
	if b.review != nil {
		if err := r.retire(ctx, b); err != nil {
			return "", err
		}
	}
	if b.result == nil {
		if b.result, err = e.Runner.Pool().Acquire(ctx, pool.Owner{Run: spec.Name, Node: state.ResultID}, tree); err != nil {
			return "", err
		}
	}
	copies, _ := e.Runner.Copies(spec.Config.Copy)
	saved, err := b.result.Reset(ctx, pool.Content{Head: commit, Tree: tree, Copy: copies})
	if r.announceSaved(saved); err != nil {
		return "", err
	}
	if err := e.Repo.Update(git.Update{Ref: record.Tips + spec.Name, To: commit}, git.Update{Ref: b.ref, To: commit, From: b.tip, Checked: true}); err != nil {
		return "", fault.New(fault.UnsafeGit, "cannot move %s: %v", spec.Branch(), err)
	}
	if err := b.result.Worktree().Attach(ctx, b.ref); err != nil {
		return "", err
	}
	b.review, b.result = b.result, nil
	return b.review.Path, b.review.Give(pool.Owner{Run: spec.Name, Node: pool.Review})
}

// retire ends a worktree's time as the review worktree. It takes the result again if no other has.
func (r *Run) retire(ctx context.Context, b *branch) error {
	old := b.review
	saved, err := old.Rescue(ctx)
	if r.announceSaved(saved); err != nil {
		return err
	}
	if err := old.Detach(); err != nil {
		return err
	}
	if b.review = nil; b.result != nil {
		return old.Release()
	}
	b.result = old
	return old.Give(pool.Owner{Run: old.Owner().Run, Node: state.ResultID})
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
