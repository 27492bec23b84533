package run

import (
	"cmp"
	"context"
	"math"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/remote"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// connect gives a run the executor that its config names, and returns what ends that.
func connect(env *cli.Env, e *engine.Engine, run *engine.Run) (disconnect func(), err error) {
	spec := run.Spec()
	warn := func(err error) {
		if err != nil {
			env.Notef("warning: jobs of %s are left on the remote until it is next run or resumed: %v", spec.Name, err)
		}
	}
	local := spec.Config.Executor.Kind == dag.Local
	if !local {
		// Unless --jobs bounds it, all that is ready goes on the queue, and the fleet's size decides.
		run.Jobs = cmp.Or(spec.Jobs, math.MaxInt)
	}
	if local || !run.NeedsExecutor() {
		executor, err := remote.Recall(env.Ctx, e, spec)
		if warn(err); executor == nil {
			return func() {}, nil
		}
		run.Remote = executor
		return func() { warn(executor.Close(env.Ctx)) }, nil
	}
	queue, stop, err := remote.Bridge(spec.Config.Executor)
	if err != nil {
		return nil, postpone(env, run, err)
	}
	executor, err := remote.Connect(env.Ctx, e, spec, queue)
	if err != nil {
		stop()
		return nil, postpone(env, run, err)
	}
	run.Remote = executor
	return func() {
		warn(executor.Close(env.Ctx))
		stop()
	}, nil
}

// postpone stores a run whose workers are out of reach as one that was stopped at once, so that it can be resumed.
func postpone(env *cli.Env, run *engine.Run, cause error) error {
	if env.Ctx.Err() != nil {
		return env.Ctx.Err()
	}
	stopped, stop := context.WithCancel(env.Ctx)
	stop()
	run.Remote = noWorkers{}
	if err := run.Drive(stopped); err != nil {
		return err
	}
	refusal := fault.From(cause)
	refusal.Kind = fault.Preflight
	return refusal.Then("phax resume %s, once that is mended or with --executor local", run.Spec().Name)
}

type noWorkers struct{}

func (noWorkers) Run(ctx context.Context, _ *work.Job, _ func(state.Event)) state.Event {
	<-ctx.Done()
	return state.NodeInterrupted{}
}
