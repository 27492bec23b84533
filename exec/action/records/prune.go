package records

import (
	"context"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Pruning is a request to drop what no run uses.
type Pruning struct {
	record.Pruning
	// DryRun drops nothing.
	DryRun bool
}

// Prune returns the deletions that it has made, or would make.
func Prune(ctx context.Context, e *engine.Engine, shelf *record.Shelf, p Pruning) ([]git.Update, error) {
	deletions, err := p.Unused(ctx, e.Repo, e.Store, shelf)
	if err != nil || p.DryRun || len(deletions) == 0 {
		return deletions, err
	}
	return deletions, e.Repo.Update(deletions...)
}
