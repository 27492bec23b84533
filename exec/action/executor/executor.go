// Package executor gives a run the executor that its configuration names: this machine, or remote workers.
package executor

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/remote"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Connect readies a run to be driven, and returns what ends its connection to any workers.
func Connect(ctx context.Context, e *engine.Engine, run *engine.Driver, notify func(string)) (end func(), err error) {
	spec := run.Spec()
	warn := func(err error) {
		if err != nil {
			const warning = "warning: jobs of %s are left on the remote until it is next run or resumed: %v"
			notify(fmt.Sprintf(warning, spec.Name, err))
		}
	}
	local := spec.Config.Executor.Kind == dag.Local
	if !local {
		// Unless --jobs bounds it, all that is ready goes on the queue, and the fleet's size decides.
		run.Jobs = cmp.Or(spec.Jobs, math.MaxInt)
	}
	if local || !run.NeedsExecutor() {
		// An earlier try of the run may have left jobs with workers.
		earlier, err := remote.Recall(ctx, e, spec)
		warn(err)
		if earlier == nil {
			return func() {}, nil
		}
		run.Remote = earlier
		return func() { warn(earlier.Close(ctx)) }, nil
	}
	queue, stopBridge, err := remote.Bridge(spec.Config.Executor)
	if err != nil {
		return nil, postpone(ctx, run, err)
	}
	workers, err := remote.Connect(ctx, e, spec, queue)
	if err != nil {
		stopBridge()
		return nil, postpone(ctx, run, err)
	}
	run.Remote = workers
	return func() {
		warn(workers.Close(ctx))
		stopBridge()
	}, nil
}

// postpone stores a run whose workers are out of reach as one that was stopped at once, so that it can be resumed.
func postpone(ctx context.Context, run *engine.Driver, cause error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	run.Remote = noWorkers{}
	if err := run.Drive(stopped); err != nil {
		return err
	}
	refusal := fault.From(cause)
	refusal.Kind = fault.Preflight
	return refusal.Then("phax resume %s, once that is mended or with --executor local", run.Spec().Name)
}

// noWorkers does no job, and waits to be stopped.
type noWorkers struct{}

func (noWorkers) Run(ctx context.Context, _ *work.Job, _ func(state.Event)) state.Event {
	<-ctx.Done()
	return state.NodeInterrupted{}
}
