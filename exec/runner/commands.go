package runner

import (
	"context"
	"errors"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Try runs setup and the job's gates on its parent's commit as it is. It calls no
// agent and leaves no record. It returns the results of the gates that ran.
func (r *Runner) Try(ctx context.Context, job *work.Job, emit func(state.Event)) (results []record.Gate, err error) {
	w := r.NewWork(job, work.Earlier{}, emit)
	defer w.Close()
	w.Slot, err = r.Pool().Acquire(ctx, pool.Owner{Run: job.Run, Node: "@try"}, job.Parents[0].Tree)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Release()) }()
	if err := w.CheckOutParent(ctx); err != nil {
		return nil, err
	}
	if len(job.Gates()) == 0 {
		return nil, work.AsFault(w.SetUp(ctx), fault.Gates)
	}
	subject := &check.Subject{Work: w, Terms: check.Terms{Fresh: true}, Turns: &r.turns}
	err = subject.GatesAlone(ctx)
	return subject.Gates, work.AsFault(err, fault.Gates)
}

// Tidy runs the cleanup commands in a worktree that is about to be removed.
func (r *Runner) Tidy(ctx context.Context, job *work.Job, slot *pool.Slot) error {
	w := r.NewWork(job, work.Earlier{}, func(state.Event) {})
	defer w.Close()
	w.Slot = slot
	defer w.CloseSandbox()
	for _, c := range job.Config.Commands.Cleanup {
		if err := w.RunConfigured(ctx, "the cleanup command", c); err != nil {
			return err
		}
	}
	return nil
}
