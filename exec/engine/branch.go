package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/sourcegraph/conc"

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

func (d *Driver) readBranch(ctx context.Context, spec *state.Spec) (*branch, error) {
	repo := d.engine.Repo
	b := &branch{ref: "refs/heads/" + spec.Branch()}
	tip, tipErr := repo.Read(b.ref)
	made, madeErr := repo.Read(record.Tips + spec.Name)
	b.tip = tip.ID
	b.made = made.ID
	slots, err := d.engine.Runner.Pool().Kept(ctx, func(o pool.Owner) bool {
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

func (b *branch) hasForeignTip() bool { return b.tip != "" && b.tip != b.made }

func (b *branch) owns(worktree string) bool {
	return b.review != nil && b.review.Path == worktree || b.result != nil && b.result.Path == worktree
}

// shows reports whether the branch, and its review worktree alone, already hold commit.
func (b *branch) shows(commit, tree git.ID) bool {
	return b.tip == commit && b.made == commit && b.result == nil && b.review != nil && b.review.Shows(b.ref, tree)
}

// checkBranch refuses a run whose branch could not be moved without harm. again is the command to try next.
func (d *Driver) checkBranch(ctx context.Context, spec *state.Spec, again string) error {
	if spec.Only != "" {
		return nil
	}
	b, err := d.readBranch(ctx, spec)
	defer b.close()
	if err != nil {
		return err
	}
	return d.movable(ctx, spec, b, again)
}

func (d *Driver) movable(ctx context.Context, spec *state.Spec, b *branch, again string) error {
	repo, name := d.engine.Repo, spec.Branch()
	// Each of the two starts a process.
	var nameErr error
	var naming conc.WaitGroup
	if b.tip == "" {
		naming.Go(func() { nameErr = checkNameIsFree(ctx, repo, name) })
	}
	checkoutErr := d.checkNotCheckedOut(ctx, spec, b, again)
	naming.Wait()
	if err := cmp.Or(nameErr, checkoutErr); err != nil {
		return err
	}
	if repo.Rewriting(b.ref) {
		const rewritten = "the branch %s is being rebased or bisected: finish or abort that first"
		return fault.New(fault.UnsafeGit, rewritten, name).
			Then("%s", again)
	}
	if spec.DropReview {
		return nil
	}
	return b.checkHoldsNoReview(ctx, name, again)
}

// checkNameIsFree refuses a branch whose name git takes for a folder of another's, or the other way round.
func checkNameIsFree(ctx context.Context, repo *git.Repo, name string) error {
	refs, err := repo.Refs(ctx, "refs/heads/phax")
	if err != nil {
		return err
	}
	for _, ref := range refs {
		other := strings.TrimPrefix(ref.Name, "refs/heads/")
		if other == "phax" || dag.Match(name, other) {
			const inTheWay = "git cannot create the branch %s while the branch %s exists"
			return fault.New(fault.UnsafeGit, inTheWay, name, other).
				Then("git branch -m %s NEW-NAME", dag.Quote(other))
		}
	}
	return nil
}

// checkNotCheckedOut refuses a branch that is checked out in a worktree other than the run's own.
func (d *Driver) checkNotCheckedOut(ctx context.Context, spec *state.Spec, b *branch, again string) error {
	var places []string
	err := d.engine.Runner.Pool().Exclusively(func() (err error) {
		places, err = d.engine.Repo.CheckedOutAt(ctx, b.ref)
		return err
	})
	if err != nil {
		return err
	}
	for _, place := range places {
		if _, err := os.Stat(place); err != nil || b.owns(place) {
			continue
		}
		detach := "git -C " + dag.Quote(place) + " switch --detach"
		// After the repository has moved, its old review worktree no longer points to it.
		if strings.HasPrefix(place, spec.Config.Home) {
			detach = "git worktree repair && " + detach
		}
		const checkedOut = "the branch %s is checked out in %s, so phax cannot move it"
		return fault.New(fault.UnsafeGit, checkedOut, spec.Branch(), place).Then("%s && %s", detach, again)
	}
	return nil
}

// checkHoldsNoReview refuses a branch on which a person has made commits or edits.
func (b *branch) checkHoldsNoReview(ctx context.Context, name, again string) error {
	if b.hasForeignTip() {
		const foreign = "the tip of %s is not one that phax made; --drop-review saves it under a ref and goes on"
		return fault.New(fault.UnsafeGit, foreign, name).Then("%s --drop-review", again)
	}
	if b.review == nil {
		return nil
	}
	edits, err := b.review.Unsaved(ctx)
	if err != nil || len(edits) == 0 {
		return err
	}
	const edited = "the review worktree %s has edits; --drop-review saves them under a ref and goes on"
	return fault.New(fault.UnsafeGit, edited, b.review.Path).ShowingPaths(edits).Then("%s --drop-review", again)
}
