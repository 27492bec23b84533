// Package runner takes one node of a run from its input to its record. A producer makes
// the change and the checks judge it; the runner knows neither their kinds nor their means.
package runner

import (
	"context"
	"errors"
	"path/filepath"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/produce"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Runner runs jobs on this machine. It is safe for concurrent use.
type Runner struct {
	*work.Machine
	turns check.Turns
}

// New returns a runner for repo that keeps its state under home.
func New(repo *git.Repo, home string) *Runner {
	machine := work.NewMachine(repo, home)
	return &Runner{Machine: machine, turns: check.Turns{Dir: filepath.Join(machine.Store.Dir, "gates")}}
}

// Run does a job. It reports progress to emit, and returns the event that ends it.
func (r *Runner) Run(ctx context.Context, job *work.Job, emit func(state.Event)) state.Event {
	result, err := r.run(ctx, job, emit)
	if err != nil {
		return Ending(ctx, err)
	}
	return state.NodeSucceeded{Result: result}
}

func (r *Runner) run(ctx context.Context, job *work.Job, emit func(state.Event)) (state.Result, error) {
	kind, err := produce.KindOf(job)
	if err != nil {
		return state.Result{}, err
	}
	earlier, err := Lookup(r.Repo, job)
	if err != nil {
		return state.Result{}, err
	}
	if earlier.Course() == work.Reuse {
		return r.reuse(ctx, job, earlier)
	}
	w := r.NewWork(job, earlier, emit)
	defer w.Close()
	producer := kind.New(w)
	// No worktree is taken for work that cannot begin.
	if earlier.Course() == work.Anew {
		if err := producer.Ready(ctx); err != nil {
			return state.Result{}, err
		}
	}
	if err := w.Acquire(ctx); err != nil {
		return state.Result{}, err
	}
	result, err := r.build(ctx, w, producer)
	switch {
	case err != nil:
		w.Keep()
	case kind.KeepsWorktree:
		w.Park()
	default:
		err = w.Release()
	}
	return result, err
}

// build takes work through the stages that are due, to its record.
func (r *Runner) build(ctx context.Context, w *work.Work, producer produce.Producer) (state.Result, error) {
	w.StartStep(state.Checkout)
	if err := w.CheckOut(ctx, producer.Begin); err != nil {
		return state.Result{}, err
	}
	subject := &check.Subject{Work: w, Terms: producer.Terms(), Turns: &r.turns}
	for stage := w.Stage(); stage != work.Passed; stage = w.Stage() {
		if err := do(ctx, stage, producer, subject); err != nil {
			return state.Result{}, err
		}
		w.Finish(stage)
	}
	return writeRecord(ctx, subject, producer)
}

func do(ctx context.Context, stage work.Stage, producer produce.Producer, subject *check.Subject) error {
	switch stage {
	case work.Restoring:
		return subject.RestoreMends(ctx)
	case work.Reporting:
		// Neither an account of no change nor its gates are worth paying for.
		if err := subject.NotEmpty(ctx); err != nil {
			return err
		}
	case work.Checking:
		return checkAndMend(ctx, producer, subject)
	}
	return producer.Produce(ctx, stage)
}

// checkAndMend ends when the work passes, or its producer gives up.
func checkAndMend(ctx context.Context, producer produce.Producer, subject *check.Subject) error {
	for {
		err := subject.All(ctx)
		refusal, refused := errors.AsType[*work.Refusal](err)
		if !refused || ctx.Err() != nil {
			return err
		}
		recalled, err := subject.RecallFix(ctx, refusal)
		if err == nil && !recalled {
			err = producer.Mend(ctx, refusal)
		}
		if err != nil {
			return err
		}
	}
}

// Ending returns the event for a job that ended with err. A job that was
// cancelled with a fault as the cause has failed with that fault.
func Ending(ctx context.Context, err error) state.Event {
	if pause, ok := errors.AsType[dialog.Pause](err); ok {
		return pause.Event
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop := fault.From(err)
	if stop.Kind == fault.Interrupted {
		return state.NodeInterrupted{}
	}
	return state.NodeFailed{Error: stop}
}
