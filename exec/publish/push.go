// Package publish pushes a run's branch, and opens or updates its pull request.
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

// Branch is a finished run's branch on its way to a remote.
type Branch struct {
	Repo   *git.Repo
	Run    *state.Run
	Config dag.Publish
	Remote *share.Remote
	// Tip is the commit that has passed the gates.
	Tip git.ID
}

// Push makes Tip the remote's branch, or without pushBranch checks that it is.
func (b Branch) Push(ctx context.Context, masker *secret.Masker) error {
	remote, name, branch := b.Remote, b.Run.Spec.Name, b.Run.Spec.Branch()
	ref, leaseRef := "refs/heads/"+branch, leases+record.Digest(b.Config.Remote)+"/"+name
	theirs := remote.Refs[ref]
	if !b.Config.PushBranch {
		if theirs == b.Tip {
			return nil
		}
		return fault.New(fault.UnsafeGit, "publish.pushBranch is off, and %s on %s is not the commit that passed the gates", branch, remote).
			Then("git push %s %s, then phax publish-pr %s", dag.Quote(remote.String()), branch, name)
	}
	lease, err := b.Repo.Read(leaseRef)
	if err != nil {
		return err
	}
	ours := theirs == "" || theirs == lease.ID
	if !ours && !b.holds(ctx, theirs) {
		return fault.New(fault.UnsafeGit, "%s on %s has commits that phax did not push, and will not overwrite", branch, remote).
			Then("git -C %s pull --no-rebase %s %s, then phax publish-pr %s", dag.Quote(b.Run.Worktree), dag.Quote(remote.String()), branch, name)
	}
	if theirs != b.Tip {
		if err := remote.Prepare(ctx, masker, b.Tip); err != nil {
			return err
		}
		if err := remote.Push(ctx, git.Update{Ref: ref, To: b.Tip, From: theirs, Checked: true}); err != nil {
			return err
		}
	}
	// A tip that builds on what somebody else pushed is never phax's to replace.
	if !ours && string(b.Tip) != b.Run.Commit {
		return b.Repo.Update(git.Update{Ref: leaseRef})
	}
	return b.Repo.Update(git.Update{Ref: leaseRef, To: b.Tip})
}

// holds reports whether commit, which may never have been fetched, is in Tip's history.
func (b Branch) holds(ctx context.Context, commit git.ID) bool {
	_, err := b.Repo.Run(ctx, "merge-base", "--is-ancestor", string(commit), string(b.Tip))
	return err == nil
}

// Uncommitted returns how the review worktree differs from Tip, if that can be told.
// It uses an index of its own, and leaves the person's alone.
func (b Branch) Uncommitted(ctx context.Context) []git.Change {
	tmp, err := os.MkdirTemp("", "phax-index-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(tmp) }()
	worktree := b.Repo.Borrow(b.Run.Worktree, filepath.Join(tmp, "index"))
	if worktree.Assume(ctx, b.Tip) != nil {
		return nil
	}
	changes, _ := worktree.Status(ctx)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return dag.MatchAny(b.Run.Spec.Config.Copy, c.Path) })
}
