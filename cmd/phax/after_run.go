package main

import (
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/state"
)

// afterRun returns why a run that has stopped is not finished, if it is not. The run's lock is free.
func (a *app) afterRun(_ *engine.Engine, run *state.Run) error {
	if stop := run.Stop(); stop != nil {
		return stop
	}
	return nil
}
