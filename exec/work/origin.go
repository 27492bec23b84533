package work

import (
	"context"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/run/state"
)

// IsFirstChange reports whether the work, with its fixes, is what later replays of its phase will start from.
func (w *Work) IsFirstChange() bool { return w.Outcome == state.Ran && w.Job.Node.Kind.IsPhase() }

// Deletable returns the files of the input that a fix may delete or rename. Where phases
// meet, those are the files that the plan has made, such as two migrations of one number.
func (w *Work) Deletable(ctx context.Context) (map[string]bool, error) {
	if w.Job.Node.Kind.IsPhase() {
		return nil, nil
	}
	changes, err := w.Changes(ctx)
	if err != nil {
		return nil, err
	}
	return guard.MadeByPlan(ctx, w.Repo, w.Job.BaseTree, w.StartTree, changes)
}
