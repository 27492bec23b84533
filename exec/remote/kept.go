package remote

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/exec/repo/pool"
)

// A job that stops short keeps its worktree, since its agent's session is tied to that path.
// The job may go on on another worker, so a worker keeps at most Machine.Jobs of them.

func (w *Worker) findKept(ctx context.Context) error {
	slots, err := w.runner.Pool().Kept(ctx, func(o pool.Owner) bool { return o != pool.Owner{} })
	for _, s := range slots {
		w.kept = append(w.kept, s.Owner())
		s.Keep()
	}
	return err
}

// noteKept says whether owner has left a worktree behind, and frees those that are now too many.
func (w *Worker) noteKept(ctx context.Context, owner pool.Owner, kept bool) error {
	w.mu.Lock()
	w.kept = slices.DeleteFunc(w.kept, func(o pool.Owner) bool { return o == owner })
	if kept {
		w.kept = append(w.kept, owner)
	}
	oldest := slices.Clone(w.kept[:max(0, len(w.kept)-w.Jobs)])
	w.kept = w.kept[len(oldest):]
	w.mu.Unlock()
	if len(oldest) == 0 {
		return nil
	}
	slots, err := w.runner.Pool().Kept(ctx, func(o pool.Owner) bool { return slices.Contains(oldest, o) })
	for _, s := range slots {
		_, rescueErr := s.Rescue(ctx)
		err = errors.Join(err, rescueErr, s.Release())
	}
	return err
}
