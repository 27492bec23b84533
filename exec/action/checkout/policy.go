// Package checkout confines what runs in the user's own checkout, and not in a run's worktree.
package checkout

import (
	"context"

	"phax.dev/phax/eval"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/git"
)

// Policy lets a process read the checkout, but not write it. Its Repo is nil outside a repository.
// The caller must call done.
func Policy(ctx context.Context, p *eval.Project) (policy sandbox.Policy, done func()) {
	policy = sandbox.Policy{
		Security: p.Config.Security,
		Root:     p.Root,
		Worktree: p.Root,
		State:    p.Config.Home,
		Setup:    p.Config.Commands.Setup,
	}
	repo, err := git.Open(ctx, p.Root)
	if err != nil {
		return policy, func() {}
	}
	policy.Repo = repo
	return policy, repo.Close
}
