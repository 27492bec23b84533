package main

import (
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
)

// connect gives a run the executor that its config names, and returns what ends that.
func (a *app) connect(_ *engine.Engine, run *engine.Run) (disconnect func(), err error) {
	if kind := run.Spec().Config.Executor.Kind; kind != dag.Local {
		return nil, fault.New(fault.Preflight, "this phax has no %s executor", kind).Then("%s --executor local", run.Spec().Command)
	}
	return func() {}, nil
}
