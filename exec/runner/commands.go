package runner

import (
	"context"
	"errors"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// TryGates runs setup and all of a spec's gates, confined, on a commit as it is. It calls no agent and
// leaves no record. Only the spec's name, config and gates matter. A failure is a fault.Gates.
func (r *Runner) TryGates(
	ctx context.Context, spec *state.Spec, rev string, emit func(state.Event),
) ([]record.Gate, error) {
	commit, err := r.Repo.ReadCommit(rev)
	if err != nil {
		return nil, err
	}
	if commit.ID == "" {
		return nil, fault.New(fault.UnsafeGit, "%s names no commit", rev)
	}
	if _, err := sandbox.Check(ctx, r.Policy(spec.Config)); err != nil {
		return nil, err
	}
	job := &work.Job{
		Run:     spec.Name,
		Node:    state.ResultVertex(),
		Plan:    spec.Plan,
		Config:  spec.Config,
		Parents: []work.Parent{{Commit: commit.ID, Tree: commit.Tree}},
	}
	// Its log is kept apart from that of the run's own result.
	job.Node.ID = "@gates"
	return r.try(ctx, job, emit)
}

func (r *Runner) try(ctx context.Context, job *work.Job, emit func(state.Event)) (results []record.Gate, err error) {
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
