package publish

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/state"
)

// leases holds, as REMOTE/RUN, the last tip that phax pushed and may replace.
const leases = "refs/phax/pushed/"

// branch is a finished run's branch on its way to a remote.
type branch struct {
	repo   *git.Repo
	run    *state.Run
	config dag.Publish
	remote *share.Remote
	// tip is the commit that has passed the gates.
	tip git.ID
}

// push makes the tip the remote's branch, or without pushBranch checks that it is.
func (b *branch) push(ctx context.Context, masker *secret.Masker) error {
	ref := "refs/heads/" + b.run.Spec.Branch()
	theirs := b.remote.Refs[ref]
	if !b.config.PushBranch {
		return b.checkPushed(theirs)
	}
	leaseRef := leases + record.Digest(b.config.Remote) + "/" + b.run.Spec.Name
	lease, err := b.repo.Read(leaseRef)
	if err != nil {
		return err
	}
	replaceable := theirs == "" || theirs == lease.ID
	if !replaceable && !b.holds(ctx, theirs) {
		return b.diverged()
	}
	if theirs != b.tip {
		if err := b.remote.Prepare(ctx, masker, b.tip); err != nil {
			return err
		}
		if err := b.remote.Push(ctx, git.Update{Ref: ref, To: b.tip, From: theirs, Checked: true}); err != nil {
			return err
		}
	}
	// A tip that builds on what somebody else pushed is never phax's to replace.
	if !replaceable && string(b.tip) != b.run.Commit {
		return b.repo.Update(git.Update{Ref: leaseRef})
	}
	return b.repo.Update(git.Update{Ref: leaseRef, To: b.tip})
}

func (b *branch) checkPushed(theirs git.ID) error {
	if theirs == b.tip {
		return nil
	}
	const unpushed = "publish.pushBranch is off, and %s on %s is not the commit that passed the gates"
	spec := b.run.Spec
	return fault.New(fault.UnsafeGit, unpushed, spec.Branch(), b.remote).
		Then("git push %s %s, then phax publish-pr %s", dag.Quote(b.remote.String()), spec.Branch(), spec.Name)
}

func (b *branch) diverged() error {
	const foreign = "%s on %s has commits that phax did not push, and will not overwrite"
	spec := b.run.Spec
	source := dag.Quote(b.remote.String()) + " " + spec.Branch()
	return fault.New(fault.UnsafeGit, foreign, spec.Branch(), b.remote).
		Then("git -C %s pull --no-rebase %s, then phax publish-pr %s", dag.Quote(b.run.Worktree), source, spec.Name)
}

// holds reports whether commit, which may never have been fetched, is in the tip's history.
func (b *branch) holds(ctx context.Context, commit git.ID) bool {
	_, err := b.repo.Run(ctx, "merge-base", "--is-ancestor", string(commit), string(b.tip))
	return err == nil
}

// uncommitted returns how the review worktree differs from the tip, if that can be told.
// It uses an index of its own, and leaves the person's alone.
func (b *branch) uncommitted(ctx context.Context) []git.Change {
	tmp, err := os.MkdirTemp("", "phax-index-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(tmp) }()
	worktree := b.repo.Borrow(b.run.Worktree, filepath.Join(tmp, "index"))
	if err := worktree.Assume(ctx, b.tip); err != nil {
		return nil
	}
	changes, _ := worktree.Status(ctx)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return dag.MatchAny(b.run.Spec.Config.Copy, c.Path) })
}
